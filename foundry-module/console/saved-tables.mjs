/** The tables that this browser is paired with, last used first, and the owner's token. Both are in localStorage. */

/** @typedef {{table: string, token: string, name: string, label?: string}} SavedTable `label` names this browser. */

// Two servers can share an origin behind one proxy.
const KEY = `leywarden.tables:${location.pathname}`;
const OWNER_KEY = `leywarden.owner:${location.pathname}`;

/** Used instead when the browser denies storage. @type {SavedTable[]} */
let unsaved = [];
let unsavedOwner = "";

/** @returns {SavedTable[]} */
export function savedTables() {
  try {
    const stored = JSON.parse(localStorage.getItem(KEY) ?? "null");
    return stored.filter((/** @type {any} */ entry) => typeof entry?.token === "string");
  } catch {
    return unsaved;
  }
}

/** @param {SavedTable[]} tables */
function store(tables) {
  unsaved = tables;
  try {
    localStorage.setItem(KEY, JSON.stringify(tables));
  } catch {
    // The pairing then lasts as long as the page.
  }
}

/** @param {SavedTable} entry */
export function remember(entry) {
  store([entry, ...savedTables().filter(({ table }) => table !== entry.table)]);
}

/** @param {SavedTable} entry */
export function forget(entry) {
  store(savedTables().filter(({ token }) => token !== entry.token));
}

export function ownerToken() {
  try {
    return localStorage.getItem(OWNER_KEY) ?? unsavedOwner;
  } catch {
    return unsavedOwner;
  }
}

/** @param {string} token */
export function setOwnerToken(token) {
  unsavedOwner = token;
  try {
    localStorage.setItem(OWNER_KEY, token);
  } catch {
    // It then lasts as long as the page.
  }
}
