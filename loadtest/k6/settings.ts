// What `k6 run -e NAME=VALUE` can set. docs/performance.md lists the variables.

import type { Options } from "k6/options";

export function count(name: string, fallback: number): number {
  const value = Number(__ENV[name] ?? fallback);
  if (!Number.isInteger(value) || value < 1) throw new Error(`${name} must be 1 or more.`);
  return value;
}

export type Era = "2025-11-25" | "2026-07-28";
const ALL_ERAS: Era[] = ["2025-11-25", "2026-07-28"];

export const ERAS = ALL_ERAS.filter((era) => era === (__ENV.LOAD_ERA ?? era));
if (ERAS.length === 0) throw new Error(`LOAD_ERA must be ${ALL_ERAS.join(" or ")}.`);

export const URLS = (__ENV.LOAD_URL ?? "http://127.0.0.1:9101/mcp").split(",");
export const TOKEN = __ENV.LOAD_TOKEN;
export const USER_HEADER = __ENV.LOAD_USER_HEADER ?? "x-user-id";
export const RIDERS = count("LOAD_RIDERS", 400);
export const VUS = count("LOAD_VUS", 8);

/** One wrong result fails the run. The second threshold fails one that checked nothing. */
export const strict: Options = {
  thresholds: { checks: ["rate==1"], http_reqs: ["count>0"] },
  summaryTrendStats: ["med", "p(99)", "max"],
  systemTags: ["name", "check"],
};
