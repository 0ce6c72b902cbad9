/** The objects that last as long as the page, put together once. */

import { Absences } from "../gm/absences.mjs";
import { answering } from "../gm/answers.mjs";
import { GmSession } from "../gm/session.mjs";
import { Imports } from "../offline/imports.mjs";
import { Player } from "../player/player.mjs";
import { Relay } from "../player/relay.mjs";
import { askQuestion, askToCastAnyway, fillForm, showWaiting } from "./dialogs.mjs";
import { createNotices } from "./notices.mjs";

export class App {
  notices = createNotices();
  imports = new Imports();
  session = new GmSession(this.notices);
  absences = new Absences(this.session);
  relay = new Relay(this.session, answering(this.session, this.absences), this.absences);
  player = new Player({
    relay: this.relay,
    dialogs: { fillForm, askQuestion, askToCastAnyway, showWaiting },
    notices: this.notices,
  });
  /** Closes the console, if it is open. */
  closeConsole = () => {};
}
