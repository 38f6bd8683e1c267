import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

const IN_BROWSER = ["src/mcp/view/*.js", "tests/clients/support/bridge.js"];
const DRIVING_A_BROWSER = ["tests/clients/view.test.js", "tests/clients/support/browser.js"];

export default defineConfig(
  { ignores: ["target"] },
  js.configs.recommended,
  { ignores: IN_BROWSER, languageOptions: { globals: globals.nodeBuiltin } },
  { files: [...IN_BROWSER, ...DRIVING_A_BROWSER], languageOptions: { globals: globals.browser } },
  {
    files: ["loadtest/**/*.ts"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
);
