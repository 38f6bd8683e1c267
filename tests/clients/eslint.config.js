// Run from the top of the checkout, so that it reaches the view as well.

import js from "@eslint/js";
import globals from "globals";

const IN_BROWSER = ["src/mcp/view/*.js", "tests/clients/support/bridge.js"];
const DRIVING_A_BROWSER = ["tests/clients/view.test.js", "tests/clients/support/browser.js"];

export default [
  js.configs.recommended,
  { ignores: IN_BROWSER, languageOptions: { globals: globals.nodeBuiltin } },
  { files: [...IN_BROWSER, ...DRIVING_A_BROWSER], languageOptions: { globals: globals.browser } },
];
