// Loaded after the real dnd5e: swaps what it would draw for the stand-in's screens. Its rules code is left alone.
import { Combat, Combatant } from "../core/combat.mjs";
import { activityCard } from "../screens/cards.mjs";
import { activityDialog, restDialog, rollDialog, templatePreviews, usageDialog } from "../screens/dialogs.mjs";
import { createSheet } from "../screens/sheets.mjs";
import { spellListPages } from "../screens/spell-lists.mjs";

const { applications, canvas, registry, dataModels } = dnd5e;

const TEMPLATES = {
  "activity-card": activityCard,
  "item-card": activityCard,
  "usage-card": ({ content }) => `<div>${content}</div>`,
  "rest-card": ({ content }) => `<div>${content}</div>`,
  "roll-request-card": ({ buttons: [{ dataset }] }) =>
    `<div class="chat-card request-card"><button data-action="${dataset.action}" data-dc="${dataset.dc}"></button></div>`,
};

foundry.applications.handlebars.renderTemplate = async (path, context) =>
  TEMPLATES[path.match(/([\w-]+)\.hbs$/)[1]]?.(context) ?? "<div></div>";

applications.activity.ActivityUsageDialog.create = usageDialog;
applications.activity.ActivityChoiceDialog.create = activityDialog;
applications.actor.BaseRestDialog.configure = restDialog;
applications.dice.RollConfigurationDialog.configure = function (config, dialog) {
  return rollDialog(this.rollType, config, dialog);
};
canvas.AbilityTemplate.fromActivity = templatePreviews;
dataModels.calendar.CalendarData5e.onUpdateWorldTime = () => {};
CONFIG.Actor.createSheet = createSheet;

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
