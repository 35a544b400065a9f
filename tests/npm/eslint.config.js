// Run from the repository's root, as tools/test does.
import js from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["build", "**/node_modules"] },
  js.configs.recommended,
  { files: ["**/*.{js,mjs}"], rules: { "no-undef": "off" } },
  { files: ["**/*.ts"], extends: [typescript.configs.recommended] },
  {
    files: ["integrations/**/*.ts"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { project: "integrations/tsconfig.json", tsconfigRootDir: process.cwd() } },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    },
  },
);
