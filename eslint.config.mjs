import js from "@eslint/js";
import globals from "globals";
import { fileURLToPath } from "node:url";
import { oneWayImports } from "./scripts/eslint-imports.mjs";

// The module's folders, lowest first. Each may import those before it in its list.
const LAYERS = [
  ["core", "views", "client", "dnd5e", "world", "offline", "player", "gm", "check", "ui"],
  // The console also runs on the server's page, so it stays clear of everything that needs Foundry.
  ["core", "views", "client", "console"],
];
const allowed = Object.fromEntries(
  LAYERS.flatMap((list) => list.map((folder, index) => [folder, list.slice(0, index)])),
);
allowed.ui.push("console");
const imports = oneWayImports(fileURLToPath(new URL("foundry-module", import.meta.url)), allowed);

const foundryNames = "game Hooks CONFIG CONST ui foundry canvas dnd5e ChatMessage Roll fromUuid fromUuidSync";
const foundryGlobals = Object.fromEntries(foundryNames.split(" ").map((name) => [name, "readonly"]));

export default [
  { ignores: [".venv/", "dist/"] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "prefer-const": "error", "no-var": "error" } },
  {
    files: ["foundry-module/**"],
    languageOptions: { globals: globals.browser },
    plugins: { leywarden: { rules: { imports } } },
    rules: { "leywarden/imports": "error" },
  },
  {
    // These files also run on the server's page, where there is no Foundry.
    files: ["foundry-module/**"],
    ignores: ["foundry-module/{views,console,client}/**", "foundry-module/core/{dice,errors,timing}.mjs"],
    languageOptions: { globals: foundryGlobals },
  },
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser, ...foundryGlobals } } },
  { files: ["benchmarks/**", "scripts/**", "*.mjs"], languageOptions: { globals: globals.node } },
];
