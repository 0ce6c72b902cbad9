/** The objects that last as long as the page, put together once. */

import { answering } from "../gm/answers.mjs";
import { GmSession } from "../gm/session.mjs";
import { Imports } from "../offline/imports.mjs";
import { Player } from "../player/player.mjs";
import { Relay } from "../player/relay.mjs";
import { askQuestion, askToCastAnyway, fillForm } from "./dialogs.mjs";
import { createNotices } from "./notices.mjs";

export class App {
  notices = createNotices();
  imports = new Imports();
  session = new GmSession(this.notices);
  relay = new Relay(this.session, answering(this.session));
  player = new Player({
    relay: this.relay,
    dialogs: { fillForm, askQuestion, askToCastAnyway },
    notices: this.notices,
  });
  /** Closes the console, if it is open. */
  closeConsole = () => {};
}
