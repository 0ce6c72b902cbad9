/** Reads the JSON Schemas that describe house rules. */

/** @typedef {Record<string, any>} Schema */

/**
 * Follow a reference, and drop "or null": an optional value is simply left out.
 * @param {Schema} schema
 * @param {Schema} defs
 * @returns {Schema}
 */
export function resolve(schema, defs) {
  const { $ref, anyOf, ...own } = schema;
  if ($ref) return resolve({ ...defs[$ref.split("/").pop()], ...own }, defs);
  if (!anyOf) return schema;
  const kinds = anyOf.filter((/** @type {Schema} */ kind) => kind.type !== "null");
  const optional = own.optional || kinds.length < anyOf.length;
  return kinds.length === 1 ? resolve({ ...kinds[0], ...own, optional }, defs) : { ...own, anyOf: kinds, optional };
}

/**
 * The value that a new entry starts with.
 * @param {Schema} unresolved
 * @param {Schema} defs
 * @returns {any}
 */
export function blank(unresolved, defs) {
  const schema = resolve(unresolved, defs);
  if (schema.default != null) return structuredClone(schema.default);
  if (schema.enum) return schema.enum[0];
  if (schema.anyOf) return blank(schema.anyOf[0], defs);
  if (schema.type === "array") {
    const items = schema.prefixItems ?? Array(schema.minItems ?? 0).fill(schema.items);
    return items.map((/** @type {Schema} */ item) => blank(item, defs));
  }
  if (schema.type === "object") {
    const required = /** @type {string[]} */ (schema.required ?? []);
    return Object.fromEntries(required.map((key) => [key, blank(schema.properties[key], defs)]));
  }
  if (schema.type === "boolean") return false;
  return schema.type === "string" ? "" : Math.max(0, schema.minimum ?? 0);
}

/**
 * Whether two JSON values are equal, whatever the order of their keys.
 * @param {any} a
 * @param {any} b
 * @returns {boolean}
 */
export function same(a, b) {
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return a === b;
  return [...new Set([...Object.keys(a), ...Object.keys(b)])].every((key) => same(a[key], b[key]));
}
