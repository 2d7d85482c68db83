import { createRequire } from "node:module";

// The project has no package.json: `make lint` installs ESLint and its presets under .cache/.
const require = createRequire(new URL(".cache/eslint/", import.meta.url));
const js = require("@eslint/js");
const globals = require("globals");

export default [
  { ignores: [".*/", "dist/", "static/vendor/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    files: ["{planner,static,sandbox,tests}/**/*.js"],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ["**/*.{cjs,mjs}", "{sandbox,tests}/**/*.js"],
    languageOptions: { globals: globals.node },
  },
];
