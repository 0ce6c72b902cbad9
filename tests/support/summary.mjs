/** The last lines of `scripts/test`: which dnd5e ran, and what the JUnit reports named as arguments say was skipped. */

import { existsSync, readFileSync } from "node:fs";
import { defaultImitation, oldestCore, realSystem } from "../module/standin/node/packages.mjs";
import { installedSystems, versionIn } from "./find-dnd5e.mjs";

const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'" };

function whatRan() {
  const core = `a stand-in for Foundry ${process.env.FOUNDRY_GENERATION || oldestCore}`;
  if (realSystem) return [`The module ran on dnd5e ${versionIn(realSystem)} from ${realSystem}, on ${core}.`];
  const unsupported = installedSystems().filter(({ isSupported }) => !isSupported);
  return [
    `The module ran on an imitation of dnd5e ${defaultImitation}, on ${core}. DND5E_SYSTEM can name a real dnd5e.`,
    ...unsupported.map(({ folder, version }) => `Leywarden does not support the dnd5e ${version} in ${folder}.`),
  ];
}

function whatWasSkipped(reports) {
  const counts = new Map();
  for (const report of reports.filter(existsSync)) {
    for (const [, message] of readFileSync(report, "utf8").matchAll(
      /<skipped type="[^"]*skip\w*" message="([^"]*)"/g,
    )) {
      const reason = message.replace(/&\w+;/g, (entity) => ENTITIES[entity] ?? entity).replace(/\.$/, "");
      counts.set(reason, (counts.get(reason) ?? 0) + 1);
    }
  }
  return [...counts].map(([reason, count]) => `Skipped ${count} ${count === 1 ? "test" : "tests"}: ${reason}.`);
}

console.log([...whatRan(), ...whatWasSkipped(process.argv.slice(2))].join("\n"));
