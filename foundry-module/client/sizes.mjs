/** What is too large or too odd to send. The server would close the socket, or could not say which request it refused. */

import { t } from "../views/text.mjs";

/** The server's limit for one message. */
const MESSAGE_BYTES = 1 << 20;
/** Far above a cast with 200 targets, and it leaves room for the sheet that goes with it. */
const COMMAND_LENGTH = 100_000;
const COMMAND_DEPTH = 16;
/** The longest name or reason that the server takes. */
export const NAME_LENGTH = 256;

export class TooLarge extends Error {
  code = "too-large";
}

/**
 * @param {object} message
 * @returns {string} Its JSON. Half of a surrogate pair, which the server cannot read, is replaced.
 */
export function encode(message) {
  const text = JSON.stringify(message).replace(/\\(?:\\|ud[89a-f]..)/g, (found) => (found[2] ? "\\ufffd" : found));
  // No character takes more than three bytes for each of its units.
  if (text.length * 3 > MESSAGE_BYTES && new Blob([text]).size > MESSAGE_BYTES)
    throw new TooLarge(t("That is more than the 1 MB that the server takes at once, so it was not sent."));
  return text;
}

/** @param {unknown} command Or whatever holds one, such as an entry of the queue. */
export function checkSize(command) {
  if (isDeeperThan(command, COMMAND_DEPTH) || (JSON.stringify(command) ?? "").length > COMMAND_LENGTH)
    throw new TooLarge(t("That command is too large for Leywarden, so nothing was done."));
}

/** @type {(value: unknown, depth: number) => boolean} */
function isDeeperThan(value, depth) {
  if (typeof value !== "object" || !value) return false;
  return !depth || Object.values(value).some((each) => isDeeperThan(each, depth - 1));
}
