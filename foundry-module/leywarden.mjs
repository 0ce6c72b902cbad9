/** The module's entry point: wires each part to Foundry's start-up. */

import { api } from "./api.mjs";
import { postedOn } from "./core/cards.mjs";
import { MODULE } from "./core/ids.mjs";
import { registerPairing } from "./core/pairing.mjs";
import { followPlans } from "./dnd5e/rolls.mjs";
import { rememberSpellsOnScrolls } from "./dnd5e/spell.mjs";
import { link } from "./holder/link.mjs";
import { watchOverlaps } from "./holder/overlap.mjs";
import { keepSecrets } from "./holder/secrets.mjs";
import { watchQueues } from "./holder/turns.mjs";
import { markDroppedCasters, watchClock, watchSheets, watchTokens } from "./holder/watch.mjs";
import { listenForCasts } from "./play/cast.mjs";
import { planBehind } from "./play/castings.mjs";
import { listenForEvents } from "./play/events.mjs";
import { registerOwed, reportLeftovers } from "./play/owed.mjs";
import { keepPermanentEffects } from "./play/permanent.mjs";
import { startRelay } from "./play/relay.mjs";
import { drawCards } from "./ui/cards.mjs";
import { closeConsoleWithConnection, openConsole } from "./ui/gm-windows.mjs";
import { notifyFailure } from "./ui/notices.mjs";
import { openSelfCheck } from "./ui/self-check.mjs";
import { openSetup } from "./ui/setup.mjs";
import { drawSheets } from "./ui/sheets.mjs";
import { greetGM, showStatus } from "./ui/status.mjs";
import { menuOpening } from "./ui/window.mjs";
import { setTranslator, t } from "./views/text.mjs";

Hooks.once("init", () => {
  game.modules.get(MODULE).api = api;
  setTranslator((key) => foundry.utils.getProperty(game.i18n.translations, "LEYWARDEN")?.[key]);
  registerPairing(() => game.ready && link.refresh());
  registerOwed();
  listenForCasts();
  listenForEvents();
  followPlans(planBehind);
  keepPermanentEffects();
  markDroppedCasters();
  rememberSpellsOnScrolls();
  drawCards();
  drawSheets();
});

Hooks.once("i18nInit", () => {
  /** @type {(key: string, name: string, hint: string, icon: string, open: () => unknown, restricted: boolean) => void} */
  const menu = (key, name, hint, icon, open, restricted) =>
    game.settings.registerMenu(MODULE, key, {
      name,
      label: name,
      hint,
      icon: `fa-solid fa-${icon}`,
      type: menuOpening(open),
      restricted,
    });
  const showConsole = () => openConsole().catch(notifyFailure);
  menu(
    "setup",
    t("Set up"),
    t("Pair with the server, pick a magic system and enrol the party."),
    "link",
    openSetup,
    true,
  );
  menu("console", t("Console"), t("Casters, rulings, waiting casts and house rules."), "book-open", showConsole, true);
  menu(
    "selfCheck",
    t("Self-check"),
    t("Test the set-up and get a report to paste into a bug."),
    "stethoscope",
    openSelfCheck,
    false,
  );
});

Hooks.once("ready", () => {
  startRelay();
  showStatus();
  if (game.user.isGM) {
    for (const start of [keepSecrets, watchQueues, watchSheets, watchClock, watchTokens, watchOverlaps]) start();
    closeConsoleWithConnection();
    link.restart();
    greetGM();
  }
  Hooks.on("createChatMessage", (message) => announceRuling(message));
  Hooks.on("updateChatMessage", (message, changes) => "content" in changes && announceRuling(message));
  reportLeftovers().catch(notifyFailure);
  Hooks.callAll(`${MODULE}.ready`, api);
});

/** @param {Message} message */
function announceRuling(message) {
  const posted = postedOn(message);
  if (posted && message.isContentVisible) Hooks.callAll(`${MODULE}.ruling`, posted, message);
}
