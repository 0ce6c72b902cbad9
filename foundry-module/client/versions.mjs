/** What a GM must do when the module and the server differ. The server says the same if their protocols do. */

import { t, words } from "../views/text.mjs";

/** All that a server of version 0.1.0 says of it. It can only be the older one. */
const FIRST_RELEASE = "The module and the server are different versions. Update the older one.";

export const updateModule = () =>
  t(
    "The Leywarden module is older than its server. On Foundry's setup screen, open Add-on Modules and click Update beside Leywarden. If you uploaded or copied the module, do that again with module.zip from the server's page.",
  );

export const updateServer = () =>
  t(
    "The Leywarden server is older than its module. Download the new Leywarden on the server's computer, and double-click its launcher in the start-here folder. If the old server runs in a terminal, press Ctrl-C there first.",
  );

/** @param {import("../types/protocol.js").Error} error */
export function sentenceOf({ message }) {
  return message[0] === FIRST_RELEASE ? updateServer() : words(message);
}
