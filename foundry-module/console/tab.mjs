/** What a tab of the console is, and what it is given. */

/** @import { IconName } from "./icons.mjs" */
/** @import { Table } from "./table.mjs" */

/**
 * The host's RollTables. `read` gives one's data, and that of all the tables that it leads to.
 * @typedef {() => Array<{name: string, read: () => Promise<object[]>}>} ReadRollTables
 */
/** @typedef {{system: string, name: string}} NamedDraft The unsaved system that the server has for this connection. */
/** @typedef {{table: Table, readRollTables?: ReadRollTables, show: (tab: string, draft?: NamedDraft) => void}} Context */
/** @typedef {{onShow: (draft?: NamedDraft) => void}} Mounted */
/**
 * @typedef {object} Tab
 * @property {string} id
 * @property {IconName} icon
 * @property {() => string} label
 * @property {(container: HTMLElement, context: Context) => Mounted | void} mount Runs when first shown.
 * @property {(table: Table) => boolean} [when] Leaves the tab out if false.
 * @property {(table: Table) => number} [badge]
 */

export {};
