// The mix at a rising rate. Saturation is where throughput stops following it and latency climbs.

import type { Options } from "k6/options";

import { count, strict } from "./settings.ts";

export { default } from "./mix.ts";

export const options: Options = {
  ...strict,
  scenarios: {
    ramp: {
      executor: "ramping-arrival-rate",
      stages: [{ target: count("LOAD_RATE", 4000), duration: `${count("LOAD_SECONDS", 60)}s` }],
      preAllocatedVUs: 128,
    },
  },
};
