/** Careful reads of dnd5e's data. A field that has moved must stop a cast, never price it at nothing. */

import { find } from "../core/ids.mjs";
import { t } from "../views/text.mjs";

export class MissingField extends Error {
  code = "missing-field";

  /**
   * @param {string} owner
   * @param {string} field
   */
  constructor(owner, field) {
    super(
      t(
        "Leywarden cannot read {field} on {owner} in dnd5e {version}, so nothing was cast or charged. A GM can run the self-check in the module's settings.",
        { field, owner, version: game.system.version },
      ),
    );
    this.field = field;
  }
}

/**
 * @param {any} document
 * @param {string} path
 * @param {"number" | "string" | "boolean" | "object"} [type] Without one, anything but undefined will do.
 */
export function need(document, path, type) {
  const value = path.split(".").reduce((parent, key) => parent?.[key], document);
  const fits = type ? typeof value === type && value !== null && !Number.isNaN(value) : value !== undefined;
  if (!fits) throw new MissingField(document.item?.name ?? document.name, path);
  return value;
}

/**
 * A whole number within the protocol's bounds.
 * @param {unknown} value
 */
export function whole(value, least = 0, most = 1_000_000) {
  return Math.min(most, Math.max(least, Math.trunc(Number(value)) || 0));
}

/** @param {unknown} text */
export function short(text, length = 256) {
  // A cut must not leave half of a surrogate pair, which is not valid JSON text.
  return String(text ?? "")
    .slice(0, length)
    .replace(/[\ud800-\udbff]$/, "");
}

/**
 * @param {Item} item
 * @returns {string} The uuid of the compendium entry that it came from, or "".
 */
export function sourceOf(item) {
  const uuid = item._stats?.compendiumSource ?? item.flags?.dnd5e?.sourceId ?? (item.pack ? item.uuid : "");
  // Older documents leave out the document type.
  return short(uuid).replace(/^(Compendium\.[^.]+\.[^.]+)\.(\w+)$/, "$1.Item.$2");
}

/**
 * dnd5e falls back on the item's name, which may be translated, so its compendium entry is asked first.
 * @param {Item} item
 */
export function identifierOf(item) {
  const untranslated = item.flags?.babele?.originalName;
  return short(
    item.system.identifier ||
      find(sourceOf(item))?.system?.identifier ||
      (untranslated && dnd5e.utils.formatIdentifier(untranslated)) ||
      need(item, "identifier", "string"),
  );
}

/**
 * @param {number} length
 * @param {string} units
 */
export function inFeet(length, units) {
  const feet = CONFIG.DND5E.movementUnits?.[units]?.conversion ?? 1;
  return whole(Math.round(length * feet));
}

/**
 * The changes of an active effect, in the shape of either core.
 * @param {ActiveEffect} effect
 * @returns {Array<{key: string, value: any, type?: string}>}
 */
export function changesOf(effect) {
  return effect.system?.changes ?? effect.changes ?? [];
}
