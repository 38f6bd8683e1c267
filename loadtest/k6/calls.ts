// Each kind of call alone, one after another.

import exec from "k6/execution";
import type { Options, Scenario } from "k6/options";

import { actions } from "./actions.ts";
import { Client, guarded } from "./client.ts";
import { count, strict, VUS } from "./settings.ts";

const seconds = count("LOAD_SECONDS", 5);
const names = __ENV.LOAD_ACTIONS?.split(",") ?? Object.keys(actions);
if (!names.every((name) => name in actions)) {
  throw new Error(`LOAD_ACTIONS takes any of ${Object.keys(actions).join(",")}.`);
}

const turn = (index: number): Scenario => ({
  executor: "constant-vus",
  vus: VUS,
  startTime: `${index * seconds}s`,
  duration: `${seconds}s`,
  gracefulStop: "6s",
});

export const options: Options = {
  ...strict,
  scenarios: Object.fromEntries(names.map((name, index) => [name, turn(index)])),
};

export default function (): void {
  guarded(() => {
    actions[exec.scenario.name as keyof typeof actions](new Client());
  });
}
