// Riders doing a realistic mix, each as fast as the server answers.

import exec from "k6/execution";
import type { Options } from "k6/options";

import { type Action, MIX } from "./actions.ts";
import { Client, guarded } from "./client.ts";
import { count, strict, VUS } from "./settings.ts";

export const options: Options = { ...strict, vus: VUS, duration: `${count("LOAD_SECONDS", 60)}s` };

// Coprime with the length of MIX, so every 100 actions hold the exact shares, well shuffled.
const STRIDE = 37;

export default function (): void {
  guarded(() => {
    const action = MIX[(exec.scenario.iterationInTest * STRIDE) % MIX.length] as Action;
    action(new Client());
  });
}
