// Riders doing a realistic mix, each as fast as the server answers.

import type { Options } from "k6/options";

import { MIX } from "./actions.ts";
import { Client, guarded, pick } from "./client.ts";
import { count, strict, VUS } from "./settings.ts";

export const options: Options = { ...strict, vus: VUS, duration: `${count("LOAD_SECONDS", 60)}s` };

export default function (): void {
  guarded(() => {
    pick(MIX)(new Client());
  });
}
