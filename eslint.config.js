import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["**/target/", "**/dist/", ".tools/", "test-results/", "**/.venv/"] },
  js.configs.recommended,
  ...typescript.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, ...globals.node } } },
  { rules: { eqeqeq: "error", "@typescript-eslint/no-unused-expressions": ["error", { allowShortCircuit: true }] } },
];
