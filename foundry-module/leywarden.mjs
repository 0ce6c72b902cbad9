/** The module's entry point: wires each part to Foundry's start-up. */

import { createApi } from "./api.mjs";
import { keepScratchPrivate } from "./check/rehearsal.mjs";
import { MODULE } from "./core/ids.mjs";
import { leaveBloodiedToFirstWriter } from "./dnd5e/bloodied.mjs";
import { repairCrossedWrites } from "./dnd5e/crossings.mjs";
import { offerReactionsWithoutSlots, watchMidiUses } from "./dnd5e/midi.mjs";
import { followPlans } from "./dnd5e/rolls.mjs";
import { isScratch } from "./dnd5e/scratch.mjs";
import { shareLongRests } from "./dnd5e/shapes.mjs";
import { rememberSpellsOnScrolls } from "./dnd5e/spell.mjs";
import { watchArrivals } from "./gm/arrivals.mjs";
import { watchClock } from "./gm/clock.mjs";
import { keepProgressOfDeletedCards, witnessRulings } from "./gm/mismatch.mjs";
import { watchOverlaps } from "./gm/overlap.mjs";
import { noteRestTime } from "./gm/rest-time.mjs";
import { clearOldPlaces } from "./gm/tracker.mjs";
import { watchUnruledCasts } from "./gm/unruled-casts.mjs";
import { watchSheets } from "./gm/watch.mjs";
import { registerPendingCasts, reportInterruptedCasts } from "./offline/pending-cast.mjs";
import { useUpSpare } from "./offline/queue.mjs";
import { listenForCasts } from "./player/cast.mjs";
import { concealCasts } from "./player/concealing.mjs";
import { listenForEvents } from "./player/events.mjs";
import { reportHarm } from "./player/harm.mjs";
import { keepPermanentEffects } from "./player/permanent.mjs";
import { App } from "./ui/app.mjs";
import { drawCards } from "./ui/cards.mjs";
import { checkAfterUpdates, openSelfCheck } from "./ui/self-check.mjs";
import { drawSheets } from "./ui/sheets.mjs";
import { greetGM, showStatus } from "./ui/status.mjs";
import { menuOpening } from "./ui/window.mjs";
import { setTranslator, t } from "./views/text.mjs";
import { postedOn } from "./world/cards.mjs";
import { ignoresSlots } from "./world/governed.mjs";
import { registerPairing } from "./world/pairing.mjs";
import { registerRecords } from "./world/records.mjs";

export const app = new App();
const api = createApi(app);

Hooks.once("init", () => {
  game.modules.get(MODULE).api = api;
  registerPairing(() => game.ready && app.session.refresh());
  registerRecords();
  registerPendingCasts();
  listenForCasts(app.player);
  listenForEvents(app.player, app.imports);
  reportHarm(app.player);
  repairCrossedWrites({
    onRepair: ({ name }) => app.notices.info(t("Two changes to {name} crossed, and both now count.", { name })),
    onLateLift: useUpSpare,
  });
  leaveBloodiedToFirstWriter();
  watchMidiUses();
  offerReactionsWithoutSlots(ignoresSlots);
  followPlans((card, item) => app.player.castings.planBehind(card, item));
  keepPermanentEffects(app.player);
  concealCasts(app.player);
  rememberSpellsOnScrolls();
  shareLongRests();
  drawCards(app);
  drawSheets(app);
  keepScratchPrivate();
  checkAfterUpdates(app);
});

Hooks.once("i18nInit", () => {
  setTranslator({ language: game.i18n.lang, lookUp: (key) => game.i18n.translations.LEYWARDEN?.[key] });
  /** @type {(key: string, icon: string, open: () => unknown) => (name: string, hint: string) => void} */
  const menu = (key, icon, open) => (name, hint) => {
    const look = { name, label: name, hint, icon: `fa-solid fa-${icon}` };
    game.settings.registerMenu(MODULE, key, { ...look, type: menuOpening(open), restricted: key !== "selfCheck" });
  };
  const setupMenu = menu("setup", "link", api.openSetup);
  const consoleMenu = menu("console", "book-open", () => api.openConsole().catch(app.notices.failure));
  const selfCheckMenu = menu("selfCheck", "stethoscope", () => openSelfCheck(app));
  setupMenu(t("Set up"), t("Pair with the server and pick a magic system."));
  consoleMenu(t("Console"), t("Casters, rulings, waiting casts and house rules."));
  selfCheckMenu(t("Self-check"), t("Test the set-up and get a report to paste into a bug."));
});

Hooks.once("ready", () => {
  app.relay.start();
  app.imports.watch(() => app.relay.status === "connected");
  showStatus(app);
  if (game.user.isGM) {
    watchArrivals(app.session);
    watchSheets(app.session, app.imports);
    watchClock(app.session, app.imports);
    noteRestTime(app.notices);
    app.absences.start();
    watchOverlaps(app.session);
    watchUnruledCasts(app.session);
    clearOldPlaces(app.notices);
    keepProgressOfDeletedCards();
    witnessRulings();
    app.session.on("connection", () => app.closeConsole());
    app.session.start();
    greetGM(app);
  }
  Hooks.on("createChatMessage", (message) => announceRuling(message));
  Hooks.on("updateChatMessage", (message, changes) => "content" in changes && announceRuling(message));
  reportInterruptedCasts().catch(app.notices.failure);
  Hooks.callAll(`${MODULE}.ready`, api);
});

/** @param {Message} message */
function announceRuling(message) {
  const posted = postedOn(message);
  if (posted && message.isContentVisible && !isScratch(posted.actor))
    Hooks.callAll(`${MODULE}.ruling`, posted, message);
}
