// The object helpers of `foundry.utils`. They accept objects from any realm, because tests hand theirs to clients.

export function isPlainObject(value) {
  if (value === null || typeof value !== "object") return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function getType(value) {
  if (value === null) return "null";
  if (typeof value !== "object") return typeof value;
  if (Array.isArray(value)) return "Array";
  if (isPlainObject(value)) return "Object";
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  if (["Set", "Map", "Promise", "Error"].includes(tag)) return tag;
  return value.nodeType === 1 ? "HTMLElement" : "Unknown";
}

export function deepClone(value) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return Array.from(value, deepClone);
  if (!isPlainObject(value)) return value;
  const copy = {};
  for (const key of Object.keys(value)) copy[key] = deepClone(value[key]);
  return copy;
}

export const duplicate = (value) => JSON.parse(JSON.stringify(value));

export function isEmpty(value) {
  const type = getType(value);
  if (type === "Array") return value.length === 0;
  if (type === "Object") return Object.keys(value).length === 0;
  if (type === "Set" || type === "Map") return value.size === 0;
  return value === undefined || value === null;
}

const isIndexable = (value) => value !== null && (typeof value === "object" || typeof value === "function");

export function getProperty(object, path) {
  if (!path || !isIndexable(object)) return undefined;
  if (path in object) return object[path];
  return path.split(".").reduce((node, key) => (isIndexable(node) ? node[key] : undefined), object);
}

export function hasProperty(object, path) {
  if (!path || !isIndexable(object)) return false;
  if (path in object) return true;
  const keys = path.split(".");
  const last = keys.pop();
  const parent = getProperty(object, keys.join("."));
  return isIndexable(parent) && last in parent;
}

export function setProperty(object, path, value) {
  const keys = path.split(".");
  const last = keys.pop();
  const parent = keys.reduce((node, key) => (node[key] ??= {}), object);
  if (last in parent && parent[last] === value) return false;
  parent[last] = value;
  return true;
}

export function deleteProperty(object, path) {
  const keys = path.split(".");
  const last = keys.pop();
  const parent = keys.length ? getProperty(object, keys.join(".")) : object;
  return isIndexable(parent) && last in parent && delete parent[last];
}

export function expandObject(value) {
  if (Array.isArray(value)) return Array.from(value, expandObject);
  if (!isPlainObject(value)) return value;
  const expanded = {};
  for (const [path, inner] of Object.entries(value)) setProperty(expanded, path, expandObject(inner));
  return expanded;
}

export function flattenObject(object) {
  const flat = {};
  for (const [key, value] of Object.entries(object)) {
    if (!isPlainObject(value) || isEmpty(value)) flat[key] = value;
    else for (const [path, leaf] of Object.entries(flattenObject(value))) flat[`${key}.${path}`] = leaf;
  }
  return flat;
}

export const isDeletionKey = (key) => key.startsWith("-=") || key.startsWith("==");
const hasDottedKey = (object) => Object.keys(object).some((key) => key.includes("."));

export function mergeObject(original, other = {}, options = {}) {
  if (!isIndexable(original) || !isIndexable(other ?? {})) throw new Error("One of original or other are not Objects!");
  let target = options.inplace === false ? deepClone(original) : original;
  if (hasDottedKey(target)) {
    const expanded = expandObject(target);
    for (const key of Object.keys(target)) delete target[key];
    target = Object.assign(target, expanded);
  }
  return mergeLevel(target, other && hasDottedKey(other) ? expandObject(other) : (other ?? {}), options, true);
}

function mergeLevel(target, other, options, isTop) {
  const { insertKeys = true, insertValues = true, overwrite = true, recursive = true, performDeletions } = options;
  for (const [key, value] of Object.entries(other)) {
    if (performDeletions && key.startsWith("-=")) delete target[key.slice(2)];
    else if (performDeletions && key.startsWith("==")) target[key.slice(2)] = deepClone(value);
    else if (!Object.hasOwn(target, key)) {
      if (!(isTop ? insertKeys : insertValues)) continue;
      target[key] = isPlainObject(value) ? mergeObject({}, value, { performDeletions }) : value;
    } else if (recursive && isPlainObject(value) && ["Object", "Unknown"].includes(getType(target[key]))) {
      mergeLevel(target[key], value, options, false);
    } else if (overwrite) target[key] = value;
  }
  return target;
}

export function objectsEqual(a, b) {
  if (a === b) return true;
  if (!isIndexable(a) || !isIndexable(b) || Array.isArray(a) !== Array.isArray(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => objectsEqual(a[key], b[key]));
}

export function diffObject(original, other) {
  const diff = {};
  for (const [key, value] of Object.entries(other)) {
    if (isPlainObject(value) && isPlainObject(original[key])) {
      const inner = diffObject(original[key], value);
      if (!isEmpty(inner)) diff[key] = inner;
    } else if (!objectsEqual(original[key], value)) diff[key] = value;
  }
  return diff;
}

export const invertObject = (object) => Object.fromEntries(Object.entries(object).map(([key, value]) => [value, key]));

const ID_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

export function randomID(length = 16) {
  return Array.from({ length }, () => ID_CHARACTERS[Math.floor(Math.random() * ID_CHARACTERS.length)]).join("");
}

export function isNewerVersion(version, than) {
  const [mine, theirs] = [version, than].map((text) => String(text).split("."));
  for (const [index, part] of mine.entries()) {
    if (theirs[index] === undefined) return true;
    if (part !== theirs[index]) return part.localeCompare(theirs[index], "en", { numeric: true }) > 0;
  }
  return false;
}

export const isSubclass = (child, parent) => child === parent || child?.prototype instanceof parent;

export function getDefiningClass(subject, property) {
  const isClass = typeof subject === "function";
  let owner = subject;
  while (owner && !Object.hasOwn(owner, property)) owner = Object.getPrototypeOf(owner);
  return isClass ? owner : owner?.constructor;
}

export function debounce(callback, delay) {
  let timer;
  return function (...args) {
    clearTimeout(timer);
    timer = setTimeout(() => callback.apply(this, args), delay);
  };
}

export const escapeHTML = (text) => String(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

export function parseHTML(html) {
  const holder = document.createElement("div");
  holder.innerHTML = html;
  return holder.children.length > 1 ? holder.children : holder.firstElementChild;
}

export const getRoute = (path) => `/${path.replace(/^\//, "")}`;
