// The mix at a rising rate. Saturation is where throughput stops following it and latency climbs.

import type { Options } from "k6/options";

import { count, strict } from "./settings.ts";

export { default } from "./mix.ts";

export const options: Options = {
  ...strict,
  // Past saturation the server may refuse a call, but never answer one wrongly.
  thresholds: { "checks{kind:content}": ["rate==1"], http_reqs: ["count>0"] },
  scenarios: {
    ramp: {
      executor: "ramping-arrival-rate",
      stages: [{ target: count("LOAD_RATE", 4000), duration: `${count("LOAD_SECONDS", 60)}s` }],
      preAllocatedVUs: 128,
    },
  },
};
