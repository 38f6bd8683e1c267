// The official conformance suite. conformance/ gives the reason for each expected failure.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";

import { run, serve, sqlite } from "./support/service.js";

const here = (file) => path.join(import.meta.dirname, file);
const CONFORMANCE = here("../../node_modules/.bin/conformance");

test("the conformance suite", async (t) => {
  // The suite cannot send a header, so the rider comes from a setting.
  const url = await serve(t, { ...(await sqlite(t)), MCP_DEV_USER_ID: "conformance" });
  const passes = async (...options) => {
    const suite = run(CONFORMANCE, ["server", "--url", url, ...options]);
    const { stdout } = await suite.catch((error) => assert.fail(error.stdout + error.message));
    assert.match(stdout, /Total: [1-9]\d* passed|Passed: [1-9]/);
  };

  for (const revision of ["2025-11-25", "2026-07-28"]) {
    const expected = here(`conformance/${revision}.yml`);
    await t.test(revision, () =>
      passes("--requirements", revision, "--expected-failures", expected),
    );
  }
  // The requirements run this one without scoring it.
  await t.test("header validation", () => passes("--scenario", "http-header-validation"));
});
