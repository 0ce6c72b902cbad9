// A client's side of document writes: asking the database, and applying what it broadcasts.
import { checkSpecialKeys } from "./deprecations.mjs";
import { host } from "./host.mjs";
import { asKeys, asOperators } from "./operators.mjs";
import { applyChanges, EMBEDDED } from "./sources.mjs";
import { deepClone, expandObject, isEmpty } from "./utils.mjs";
import { fromUuidSync } from "./uuid.mjs";

const waiting = new Map();
let lastRequest = 0;

const asHooksSee = (changes) => (host.generation < 14 ? changes : asOperators(changes));

function request(action, Type, entries, { parent, pack, ...options }) {
  if (pack || parent?.pack) throw new Error(`You may not modify the locked compendium ${pack ?? parent.pack}`);
  if (!entries.length) return [];
  const id = ++lastRequest;
  const operation = { action, documentName: Type.documentName, parentUuid: parent?.uuid ?? null, entries, options };
  return new Promise((resolve, reject) => {
    waiting.set(id, { resolve, reject });
    host.send({ kind: "write", id, operation });
  });
}

function findDocument(documentName, parent, id) {
  if (parent?.documentName === "Token") return parent.actor;
  return (parent ? parent.getEmbeddedCollection(documentName) : game.collections.get(documentName)).get(id);
}

function requireDocument(Type, parent, id) {
  const found = findDocument(Type.documentName, parent, id);
  if (!found) throw new Error(`${Type.documentName} "${id}" does not exist!`);
  return found;
}

async function isAllowed(verb, target, args, options) {
  if ((await target[`_pre${verb}`](...args, options, game.user)) === false) return false;
  return options.noHook || Hooks.call(`pre${verb}${target.documentName}`, target, ...args, options, game.userId);
}

export async function requestCreate(Type, list, given) {
  const options = { render: true, ...given };
  const drafts = [];
  for (const entry of list) {
    const data = expandObject(entry.toObject?.() ?? entry);
    const draft = new Type(options.keepId ? data : { ...data, _id: null }, { parent: options.parent });
    if (await isAllowed("Create", draft, [data], options)) drafts.push(draft);
  }
  if ((await Type._preCreateOperation(drafts, options, game.user)) === false) return [];
  return request("create", Type, drafts, options);
}

export async function requestUpdate(Type, updates, given) {
  const options = { diff: true, recursive: true, render: true, ...given };
  for (const update of updates) checkSpecialKeys(update);
  const entries = [];
  for (const update of updates) {
    const target = requireDocument(Type, options.parent, update._id);
    const changes = asHooksSee(expandObject(update));
    if (!(await isAllowed("Update", target, [changes], options))) continue;
    const { _id, ...wanted } = asKeys(changes);
    const difference = target.updateSource(wanted, { dryRun: true, recursive: options.recursive });
    if (!options.diff || !isEmpty(difference)) entries.push({ ...(options.diff ? difference : wanted), _id });
  }
  return request("update", Type, entries, options);
}

export async function requestDelete(Type, ids, given) {
  const options = { render: true, ...given };
  const entries = [];
  for (const id of ids) {
    if (await isAllowed("Delete", requireDocument(Type, options.parent, id), [], options)) entries.push(id);
  }
  return request("delete", Type, entries, options);
}

const embeddedKey = (parent, documentName) => EMBEDDED[parent?.documentName]?.[documentName];

const onlyModuleFlags = ({ flags, ...rest }) =>
  flags && !flags.dnd5e && !flags.core && Object.keys(rest).every((key) => key === "_id");

/** Each changes the stored data and returns the documents concerned. */
const STORE = {
  create(Type, parent, entries) {
    return entries.map((data) => {
      const created = new Type(data, { parent });
      created.collection.set(created.id, created);
      parent?._source[embeddedKey(parent, Type.documentName)].push(created._source);
      return created;
    });
  },
  update(Type, parent, entries) {
    return entries.map((changes) => {
      const target = requireDocument(Type, parent, changes._id);
      applyChanges(target._source, changes);
      if (host.quickFlags && onlyModuleFlags(changes)) target.flags = deepClone(target._source.flags);
      else if (!embeddedKey(parent, Type.documentName)) target.reset();
      return target;
    });
  },
  delete(Type, parent, ids) {
    return ids.map((id) => {
      const target = requireDocument(Type, parent, id);
      target.collection.delete(id);
      parent?._source[embeddedKey(parent, Type.documentName)].findSplice((data) => data._id === id);
      return target;
    });
  },
};

function guarded(location, step) {
  try {
    step();
  } catch (error) {
    Hooks.onError(location, error);
  }
}

function applyOperation({ action, documentName, parentUuid, entries, options, userId, tokenDelta }) {
  const Type = CONFIG[documentName].documentClass;
  const parent = parentUuid ? fromUuidSync(parentUuid) : null;
  const documents = STORE[action](Type, parent, deepClone(entries));

  const ancestors = [];
  for (let child = documents[0]; embeddedKey(child.parent, child.documentName); child = child.parent) {
    ancestors.push(child.parent);
  }
  const root = ancestors.at(-1) ?? documents[0];
  if (ancestors.length) root.reset();
  if (tokenDelta) root.token._storeDelta(tokenDelta);
  else if (root.documentName === "Actor") root._refreshTokenActors();

  const verb = action.capitalize();
  const operation = { ...options, parent };
  for (const [index, target] of documents.entries()) {
    const data = action === "delete" ? [] : [action === "update" ? asHooksSee(entries[index]) : entries[index]];
    guarded(`${action} of ${target.uuid}`, () => target[`_on${verb}`](...data, operation, userId));
    Hooks.callAll(`${action}${documentName}`, target, ...(action === "update" ? data : []), operation, userId);
  }
  for (const ancestor of ancestors) {
    const args = [parent, embeddedKey(parent, documentName), documents, entries, operation, userId];
    guarded(`${action} in ${ancestor.uuid}`, () => ancestor[`_on${verb}DescendantDocuments`](...args));
  }
  if (options.render !== false) root.render();
  return documents;
}

/** Handle a broadcast write. `id` is set for the client that asked for it. */
export function receiveWrite({ id, operation, error }) {
  const asker = waiting.get(id);
  waiting.delete(id);
  if (error) {
    ui.notifications.error(error);
    asker.reject(new Error(error));
    return;
  }
  const documents = applyOperation(operation);
  asker?.resolve(documents);
}
