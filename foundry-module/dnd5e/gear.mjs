/** Finding an item again after an import has given it a new id. */

import { find } from "../core/ids.mjs";
import { short } from "./fields.mjs";

/**
 * The stored name, which enchantments leave alone.
 * @param {Item} item
 */
export function storedName(item) {
  return short(item._source.name);
}

/**
 * @param {string | undefined} uuid Of an item that may be gone.
 * @param {string | undefined} name
 * @returns {Item[]} Those of that name on the actor that had it. A spell may share its name with a weapon.
 */
export function namesakes(uuid, name) {
  const owner = find(/^(.+)\.Item\.\w+$/.exec(uuid ?? "")?.[1]);
  return owner?.items.filter((/** @type {Item} */ item) => item.type !== "spell" && storedName(item) === name) ?? [];
}
