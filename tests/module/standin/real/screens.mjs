// Loaded after the real dnd5e: swaps what it would draw for the stand-in's screens. Its rules code is left alone.
import { Combat, Combatant } from "../core/combat.mjs";
import { activityDialog, restDialog, rollDialog, templatePreviews } from "../screens/dialogs.mjs";
import { spellListPages } from "../screens/spell-lists.mjs";
import { createSheet } from "./sheets.mjs";
import { answerUsageDialogs } from "./usage-dialog.mjs";

const { applications, canvas, registry, dataModels } = dnd5e;

answerUsageDialogs(applications.activity.ActivityUsageDialog);
applications.activity.ActivityChoiceDialog.create = activityDialog;
applications.actor.BaseRestDialog.configure = restDialog;
applications.dice.RollConfigurationDialog.configure = function (config, dialog) {
  return rollDialog(this.rollType, config, dialog);
};
canvas.AbilityTemplate.fromActivity = templatePreviews;
dataModels.calendar.CalendarData5e.onUpdateWorldTime = () => {};
CONFIG.Actor.createSheet = createSheet;

// dnd5e's chat log tells each tray when it scrolls into view, and here every card is in view.
Hooks.on("dnd5e.renderChatMessage", (message, html) => {
  for (const tray of html.querySelectorAll("damage-application, effect-application")) tray.visible = true;
});

// dnd5e's own spell lists are journal pages in compendiums that the stand-in does not have.
const registerList = registry.spellLists.register.bind(registry.spellLists);
registry.spellLists.register = () => {};
Hooks.once("ready", async () => Promise.all((await spellListPages()).map(({ uuid }) => registerList(uuid))));

Hooks.once("init", () => {
  CONFIG.DND5E.calendar.application = null;
  // Its combat classes add tracker groups and turn cards on top of much of core that is not here.
  CONFIG.Combat.documentClass = Combat;
  CONFIG.Combatant.documentClass = Combatant;
  Object.assign(dnd5e.tooltips, { observe() {} });
  Object.assign(dnd5e.bastion, { initializeUI() {} });
  for (const name of ["classes", "subclasses"]) registry[name].initialize = () => {};
});

// dnd5e leaves a bracket of one selector open, which browsers forgive and happy-dom does not.
const selectInBody = document.body.querySelectorAll.bind(document.body);
document.body.querySelectorAll = (selector) => selectInBody(selector.replace(/:has\([^)]*$/, "$&)"));
