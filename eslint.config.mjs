import js from "@eslint/js";
import globals from "globals";

const foundryNames = "game Hooks CONFIG CONST ui foundry canvas dnd5e ChatMessage Roll fromUuid fromUuidSync";
const foundryGlobals = Object.fromEntries(foundryNames.split(" ").map((name) => [name, "readonly"]));

export default [
  { ignores: [".venv/", "dist/"] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "prefer-const": "error", "no-var": "error" } },
  { files: ["foundry-module/**"], languageOptions: { globals: globals.browser } },
  {
    // The views, the console and the connection also run on the server's page, where there is no Foundry.
    files: ["foundry-module/**"],
    ignores: ["foundry-module/{views,console,client}/**"],
    languageOptions: { globals: foundryGlobals },
  },
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser, ...foundryGlobals } } },
  { files: ["benchmarks/**", "scripts/**"], languageOptions: { globals: globals.node } },
];
