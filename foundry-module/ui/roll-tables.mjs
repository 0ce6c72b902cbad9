/** The world's RollTables, for the console to import. */

/** @import { ReadRollTables } from "../console/tab.mjs" */

import { find } from "../core/ids.mjs";

/** @type {ReadRollTables} */
export function readRollTables() {
  return game.tables.contents.map((/** @type {any} */ table) => ({ name: table.name, read: () => withLinked(table) }));
}

/** A row may lead to a table of the world or of a compendium. @param {any} first */
async function withLinked(first) {
  const found = new Map([[first.uuid, first.toObject()]]);
  // A Map's loop also reaches what is added on the way.
  for (const { results } of found.values()) {
    for (const result of results) {
      const uuid = result.documentUuid;
      result.description &&= withLinkNames(result.description);
      const table = uuid?.split(".").at(-2) === "RollTable" && !found.has(uuid) && (await fromUuid(uuid));
      if (table) found.set(uuid, table.toObject());
    }
  }
  return [...found.values()];
}

/** Foundry shows a link that has no label by its document's name. @param {string} markup */
function withLinkNames(markup) {
  return markup.replace(/@UUID\[([^\]#]+)[^\]]*\](?!\{)/g, (link, uuid) => {
    const name = find(uuid)?.name;
    return name ? `${link}{${name}}` : link;
  });
}
