/** The menu of steps, and what a new one starts as. */

/** @import { Language } from "./grammar.mjs" */
/** @import { Step } from "./step-tree.mjs" */

import { dialogBody, formHead } from "../../views/controls.mjs";
import { button, dialogKeys, div, el, fill, hint } from "../../views/dom.mjs";
import { t } from "../../views/text.mjs";
import { openDialog } from "../dialogs.mjs";
import { searchBox } from "../parts.mjs";
import { said } from "./grammar.mjs";
import { namesOf } from "./keys.mjs";

/** @type {(near: HTMLElement, language: Language) => Promise<Step | undefined>} */
export async function pickStep(near, language) {
  /** @type {Step | undefined} */
  let picked;
  const kinds = Object.entries(language.grammar.steps).map(([tag, { heading, sentence, description }]) => ({
    tag,
    heading: said(heading),
    sentence: said(sentence).replace(/\{\w+\}/g, "…"),
    description: said(description),
  }));
  await openDialog(near, (dialog, close) => {
    const groups = div("lw-step-kinds");
    const meaning = el("p");
    /** @param {(typeof kinds)[number]} kind */
    const entry = ({ tag, sentence, description }) => {
      const pick = () => ((picked = fresh(tag, language)), close());
      const explain = () => (meaning.textContent = description);
      const attrs = { "data-value": tag, "aria-description": description, onfocus: explain, onpointerenter: explain };
      return button(sentence, "pick-step", pick, attrs);
    };
    /** @param {string} wanted */
    const list = (wanted) => {
      const found = kinds.filter((kind) => Object.values(kind).join(" ").toLowerCase().includes(wanted));
      const sections = [...new Set(found.map(({ heading }) => heading))].map((heading) => {
        const entries = found.filter((kind) => kind.heading === heading).map(entry);
        return el("section", null, el("h4", { class: "lw-eyebrow" }, heading), entries);
      });
      meaning.textContent = (wanted && found[0]?.description) || t("Point at a step to read what it does.");
      fill(groups, found.length ? sections : hint(t("No step matches.")));
    };
    const search = searchBox("step", t("Find a step"), list);
    const head = formHead(t("Add a step"));
    head.append(search);
    list("");
    dialog.classList.add("lw-step-menu");
    dialog.append(dialogBody([head, groups], [meaning, button(t("Cancel"), "cancel", close)], t("Add a step")));
    dialog.onkeydown = dialogKeys(() => groups.querySelector("button")?.click(), close);
    search.focus();
  });
  return picked;
}

/** @type {(tag: string, language: Language) => Step} */
function fresh(tag, language) {
  const { properties, required, start } = language.grammar.steps[tag];
  const taken = new Set(language.words().map(([name]) => name));
  /** @param {string} key */
  const first = (key) => {
    const { holds, enum: members } = properties[key];
    if (holds !== "name") return members?.[0] ?? namesOf(language, holds)[0] ?? "";
    let name = tag;
    for (let number = 2; taken.has(name); number++) name = `${tag}${number}`;
    return name;
  };
  return { do: tag, ...Object.fromEntries(required.map((/** @type {string} */ key) => [key, first(key)])), ...start };
}
