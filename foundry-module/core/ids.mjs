/** The module's id, and document ids that every browser derives alike. */

export const MODULE = "leywarden";
/** The module's name on Foundry's socket. */
export const CHANNEL = `module.${MODULE}`;
/** The update option that marks a write as Leywarden's. */
export const OWN_WRITE = `${MODULE}Own`;

/**
 * Sixteen letters and digits, so that writing the same thing twice finds the first copy.
 * @param {string[]} parts
 */
export function derivedId(...parts) {
  const text = parts.join("\n");
  // 128-bit FNV-1a, since `crypto.subtle` is missing on plain http.
  let hash = 0x6c62272e07bb014262b821756295c58dn;
  for (const character of text + text) {
    hash = BigInt.asUintN(128, (hash ^ BigInt(character.codePointAt(0) ?? 0)) * 0x1000000000000000000013bn);
  }
  return (hash % 36n ** 16n).toString(36).padStart(16, "0");
}

/**
 * The document with this uuid, if it is loaded and still exists.
 * @param {unknown} uuid
 */
export function find(uuid) {
  if (typeof uuid !== "string" || !uuid) return null;
  try {
    return fromUuidSync(uuid, { strict: false }) ?? null;
  } catch {
    return null;
  }
}

/**
 * Flags hold JSON text, because Foundry would merge a new object into the old one and split keys at their dots.
 * @param {unknown} text
 * @returns {any} Null for anything but an object's JSON.
 */
export function parseFlag(text) {
  try {
    const value = typeof text === "string" ? JSON.parse(text) : null;
    return typeof value === "object" ? value : null;
  } catch {
    return null;
  }
}
