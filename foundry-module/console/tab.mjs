/** What a tab of the console is, and what it is given. */

/** @import { IconName } from "./icons.mjs" */
/** @import { Table } from "./table.mjs" */

/** @typedef {() => Array<{name: string, data: Record<string, any>}>} ReadRollTables */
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
