export function parseUuid(uuid, { relative } = {}) {
  if (typeof uuid !== "string" || !uuid) return null;
  if (uuid.startsWith(".")) return relative?.uuid ? parseUuid(relative.uuid + uuid) : null;
  const parts = uuid.split(".");
  let collection;
  if (parts[0] === "Compendium") {
    collection = game.packs.get(parts.splice(0, 3).slice(1).join("."));
    if (parts.length % 2) parts.unshift(collection?.documentName);
  } else collection = game.collections.get(parts[0]);
  const [primaryType, primaryId, ...embedded] = parts;
  const [type, id] = parts.slice(-2);
  return {
    uuid,
    collection,
    primaryType,
    primaryId,
    documentType: primaryType,
    documentId: primaryId,
    embedded,
    type,
    id,
  };
}

function descend(root, path) {
  let found = root;
  for (let index = 0; found && index < path.length; index += 2) {
    const [name, id] = path.slice(index);
    if (name === "Actor" && found.documentName === "Token") found = found.actor;
    else found = found.getEmbeddedDocument?.(name, id);
  }
  return found ?? null;
}

/** A compendium document that was never loaded gives its index entry. */
export function fromUuidSync(uuid, options) {
  const { collection, primaryId, embedded } = parseUuid(uuid, options) ?? {};
  return descend(collection?.get(primaryId) ?? collection?.index?.get(primaryId), embedded);
}

export async function fromUuid(uuid, options) {
  const { collection, primaryId, embedded } = parseUuid(uuid, options) ?? {};
  return descend(await (collection?.getDocument?.(primaryId) ?? collection?.get(primaryId)), embedded);
}
