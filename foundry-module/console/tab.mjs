/** What a tab of the console is, and what it is given. */

/** @import { IconName } from "./icons.mjs" */
/** @import { Table } from "./table.mjs" */

/**
 * The host's RollTables. `read` gives one's data, and that of all the tables that it leads to.
 * @typedef {() => Array<{name: string, read: () => Promise<object[]>}>} ReadRollTables
 */
/** @typedef {{table: Table, readRollTables?: ReadRollTables}} Context */
/**
 * @typedef {object} Tab
 * @property {string} id
 * @property {IconName} icon
 * @property {() => string} label
 * @property {(container: HTMLElement, context: Context) => {onShow: () => void} | void} mount Runs when first shown.
 * @property {(table: Table) => boolean} [when] Leaves the tab out if false.
 * @property {(table: Table) => number} [badge]
 */

export {};
