// The mix at a steady rate, for long enough to show a leak.

import type { Options } from "k6/options";

import { count, strict } from "./settings.ts";

export { default } from "./mix.ts";

export const options: Options = {
  ...strict,
  scenarios: {
    soak: {
      executor: "constant-arrival-rate",
      rate: count("LOAD_RATE", 300),
      duration: `${count("LOAD_SECONDS", 1800)}s`,
      preAllocatedVUs: 32,
    },
  },
};
