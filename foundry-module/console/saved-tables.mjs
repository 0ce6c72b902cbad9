/** The tables that this browser is paired with, kept in localStorage, last used first. */

/** @typedef {{table: string, token: string, name: string}} SavedTable */

// Two servers can share an origin behind one proxy.
const KEY = `leywarden.tables:${location.pathname}`;

/** Used instead when the browser denies storage. @type {SavedTable[]} */
let unsaved = [];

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
