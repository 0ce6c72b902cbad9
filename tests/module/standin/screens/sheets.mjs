// Actor sheets with the outline, classes and actions of dnd5e's and Tidy 5e's, and little else.
import { ActorSheetV2 } from "../core/applications.mjs";
import { host } from "../core/host.mjs";
import { escapeHTML } from "../core/utils.mjs";

function itemRow({ id, uuid, name }) {
  return `<li class="item" data-item-id="${id}" data-uuid="${uuid}"><div class="item-row">
    <div class="item-name item-action" role="button" data-action="use">
    <div class="name name-stacked"><span class="title">${escapeHTML(name)}</span></div></div></div></li>`;
}

/** The sections of a spellbook: one for each kind of slot that the actor has, and any others that hold spells. */
function spellbook(actor) {
  const slots = actor.system.spells ?? {};
  const sections = new Map();
  const section = (key, method, level) => {
    if (!sections.has(key)) sections.set(key, { key, method, level, slot: slots[key], spells: [] });
    return sections.get(key);
  };
  for (const [key, { max, type, level }] of Object.entries(slots)) if (max) section(key, type, level);
  for (const spell of actor.itemTypes.spell) {
    const { method, level } = spell.system;
    const isLevelled = method === "spell" || level === 0;
    section(isLevelled ? `spell${level}` : method, isLevelled ? "spell" : method, level).spells.push(spell);
  }
  return [...sections.values()];
}

function pips({ key, slot }) {
  if (!slot?.max) return "";
  const pip = (n) => `<button type="button" class="pip ${n <= slot.value ? "filled" : ""}" data-n="${n}"
    data-action="togglePip"></button>`;
  return `<div class="pips" data-prop="system.spells.${key}.value">${Array.fromRange(slot.max, 1).map(pip).join("")}</div>`;
}

const favorites = ({ system }, draw) => (system.favorites ?? []).map(({ type, id }) => draw(type, id)).join("");

function hitPoints({ system }) {
  const { value, effectiveMax } = system.attributes.hp;
  return `<div class="meter sectioned hit-points"><div class="progress hit-points" role="meter">
    <input type="text" name="system.attributes.hp.value" data-dtype="Number" value="${value}">
    <span class="max">${effectiveMax}</span></div></div>`;
}

function tabBody(actor) {
  const section = (entry) => `<div class="items-section card" data-level="${entry.level}" data-method="${entry.method}">
    <div class="items-header header"><h3 class="item-name">${entry.key}</h3></div>${pips(entry)}
    <ol class="item-list unlist">${entry.spells.map(itemRow).join("")}</ol></div>`;
  const gear = actor.items.filter((item) => item.type !== "spell");
  return `<div class="tab-body" data-container-id="tabs">
    <section class="tab" data-tab="inventory" data-group="primary" data-application-part="inventory">
      <ol class="item-list unlist">${gear.map(itemRow).join("")}</ol></section>
    <section class="tab active" data-tab="spells" data-group="primary" data-application-part="spells">
      <section class="top"><div class="spellcasting card primary"></div></section>
      <div class="inventory-element"><section class="items-list spells-list" data-item-list="spells">
      ${spellbook(actor).map(section).join("")}</section></div></section></div>`;
}

class BaseActorSheet extends ActorSheetV2 {
  static DEFAULT_OPTIONS = {
    classes: ["actor"],
    position: { width: 800 },
    form: { submitOnChange: true },
    actions: {
      use(event, target) {
        this.actor.items
          .get(target.closest("[data-item-id]").dataset.itemId)
          .use({ event }, { options: { sheet: this } });
      },
      rest(event, target) {
        this.actor.initiateRest({ type: target.dataset.type });
      },
    },
  };

  get header() {
    const rest = (type) => `<button type="button" data-action="rest" data-type="${type}">${type} rest</button>`;
    return `<div class="document-name">${escapeHTML(this.actor.name)}</div>
      <div class="sheet-header-buttons">${rest("short")}${rest("long")}</div>`;
  }

  async _prepareContext() {
    return { actor: this.actor, document: this.actor, system: this.actor.system, editable: this.isEditable };
  }

  /** Only the parts are replaced, so whatever a module put elsewhere is still there after a render. */
  _replaceHTML(html, content) {
    const fresh = Object.assign(document.createElement("div"), { innerHTML: html });
    if (!content.children.length) return content.append(...fresh.children);
    for (const part of fresh.querySelectorAll("[data-application-part]")) {
      content.querySelector(`[data-application-part="${part.dataset.applicationPart}"]`).replaceWith(part);
    }
  }
}

class CharacterActorSheet extends BaseActorSheet {
  static DEFAULT_OPTIONS = { classes: ["dnd5e2", "character"] };

  _renderHTML() {
    return `<header class="sheet-header" data-application-part="header">${this.header}</header>
      <div class="sheet-body"><div class="main-content" data-container-id="main">
      <div class="sidebar" data-application-part="sidebar"><div class="card"><div class="portrait"></div>
        <div class="stats"><div class="meter-group">${hitPoints(this.actor)}</div></div></div>
        <div class="favorites"><ul>${favorites(this.actor, (type, id) => `<li class="${type}" data-favorite-id="${id}"></li>`)}</ul></div>
        </div>${tabBody(this.actor)}</div></div>`;
  }
}

class NPCActorSheet extends BaseActorSheet {
  static DEFAULT_OPTIONS = { classes: ["dnd5e2", "npc"] };

  _renderHTML() {
    return `<header class="sheet-header" data-application-part="header">
      <div class="left"><div class="bottom vitals">${hitPoints(this.actor)}</div></div>
      <div class="right stats">${this.header}</div></header>
      <div class="sheet-body"><div class="main-content" data-container-id="main">
      <div class="sidebar" data-application-part="sidebar"><div class="pills-group"></div></div>
      ${tabBody(this.actor)}</div></div>`;
  }
}

/** Tidy draws every tab at once, whether or not it is open. */
class TidySheet extends BaseActorSheet {
  static DEFAULT_OPTIONS = { classes: ["tidy5e-sheet"], form: { submitOnChange: false } };

  /** @param numbers The class of the slots' display for a user who has not chosen pips. */
  _spellbook({ spellSlotTrackerMode }, numbers, pins = "") {
    const slots = `<div class="${spellSlotTrackerMode === "pips" ? "pips spell-pips" : numbers}"></div>`;
    const table = (entry) => `<section class="tidy-table" data-tidy-section-key="${entry.key}">
      <header class="tidy-table-header-row">${entry.key}${entry.slot?.max ? slots : ""}</header>
      <ol>${entry.spells.map(itemRow).join("")}</ol></section>`;
    return `<div class="tidy-tab spellbook active" data-tab-contents-for="spellbook">${pins}
      <div class="tidy-table-container">${spellbook(this.actor).map(table).join("")}</div></div>`;
  }

  /** Tidy keeps its DOM between renders, and removes only those injected nodes that ask for it. */
  _replaceHTML(html, content) {
    if (!content.children.length) content.innerHTML = html;
    for (const node of content.querySelectorAll('[data-tidy-render-scheme="handlebars"]')) node.remove();
  }
}

class Tidy5eCharacterSheet extends TidySheet {
  static DEFAULT_OPTIONS = { classes: ["classic"] };

  _renderHTML(context) {
    return `<header>${this.header}${hitPoints(this.actor)}</header>${this._spellbook(context, "spell-slots-detail")}`;
  }
}

class Tidy5eCharacterSheetQuadrone extends TidySheet {
  static DEFAULT_OPTIONS = { classes: ["quadrone"] };

  _renderHTML(context) {
    const { actor } = this;
    const uses = context.spellSlotTrackerMode === "pips" ? "pips spell-pips" : "inline-uses spell-slots";
    const pins = (actor.flags["tidy5e-sheet"]?.sheetPins ?? [])
      .filter(({ id }) => fromUuidSync(id, { relative: actor })?.type === "spell")
      .map(() => `<div class="sheet-pin"><span class="${uses}"></span></div>`);
    const favorite = (type, id) =>
      `<div data-favorite-type="${type === "slots" ? "slot" : type}" data-favorite-id="${id}"></div>`;
    return `<header class="sheet-header">${this.header}</header>
      <div class="sheet-body"><div class="main-content">
      <div class="sidebar">${hitPoints(actor)}<div class="favorites list">${favorites(actor, favorite)}</div></div>
      ${this._spellbook(context, "spell-slot-tracker flexrow", pins.join(""))}</div></div>`;
  }
}

const TIDY_SHEETS = { tidy: Tidy5eCharacterSheetQuadrone, "tidy-classic": Tidy5eCharacterSheet };

/** As in Foundry, an actor's flag picks another sheet than the default. */
export const tidySheetOf = (actor) => TIDY_SHEETS[actor.flags.core?.sheetClass ?? host.sheet];

export function createSheet(actor) {
  const standard = actor.type === "npc" ? NPCActorSheet : CharacterActorSheet;
  return new (tidySheetOf(actor) ?? standard)({ document: actor });
}
