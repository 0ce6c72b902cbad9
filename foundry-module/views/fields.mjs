/** The server's fields as controls, updated in place so that typing and focus survive each new answer. */

/** @import { Choice, Field } from "../types/protocol.js" */

import { numberFault, tickBox } from "./controls.mjs";
import { div, el, fill, uniqueId } from "./dom.mjs";
import { t, words } from "./text.mjs";

/** @typedef {Field["value"]} Value */
/** @typedef {Record<string, Value>} Values */
/**
 * `fault` says why what the control shows cannot be sent, or is empty.
 * @typedef {{node: HTMLElement, read: () => Value | undefined, write: (field: Field) => void, fault?: () => string}} Control
 */
/** @typedef {(attrs: {id: string, name: string}, changed: () => void) => Control} MakeControl */

const LONG_LIST = 14;
const LARGEST = 1_000_000;

export class Fields {
  node = div("lw-fields");
  /** @type {Map<string, ReturnType<typeof labelled>>} */
  #rows = new Map();
  #seen = "";
  #latest = 0;
  #onChange;

  /** @param {() => void} onChange Called when the values change, or when they stop or start being sound. */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /** @returns {Values} */
  get values() {
    const answers = [...this.#rows].map(([key, row]) => [key, row.read()]);
    return Object.fromEntries(answers.filter(([, value]) => value !== undefined));
  }

  /** False while a control shows something other than its value, such as a number out of range. */
  get sound() {
    return [...this.#rows.values()].every((row) => !row.fault());
  }

  /** Also false while a question that has no default is unanswered. */
  get complete() {
    return this.sound && [...this.#rows.values()].every((row) => row.read() !== undefined);
  }

  /** @returns {HTMLElement | null} */
  get firstControl() {
    return this.node.querySelector("input:not([hidden]), select");
  }

  /** @param {Field[]} fields */
  update(fields) {
    for (const [key, row] of this.#rows) {
      if (fields.some((field) => field.key === key && field.kind === row.kind)) continue;
      row.node.remove();
      this.#rows.delete(key);
    }
    fields.forEach((field, index) => {
      const row = this.#rows.get(field.key) ?? labelled(field, () => this.#changed());
      this.#rows.set(field.key, row);
      row.write(field);
      const occupant = this.node.children[index] ?? null;
      if (occupant !== row.node) this.node.insertBefore(row.node, occupant);
    });
    this.node.hidden = !fields.length;
    this.#seen = JSON.stringify([this.values, this.sound]);
  }

  /**
   * Asks the server about the values shown, and shows the fields that it sends back.
   * @template {{fields?: Field[]}} Reply
   * @param {(values: Values) => Promise<Reply>} request
   * @returns {Promise<Reply | undefined>} Undefined if a later call has overtaken this one.
   */
  async ask(request, mayRepeat = true) {
    const [turn, asked] = [++this.#latest, this.values];
    try {
      const reply = await request(asked);
      if (turn !== this.#latest) return undefined;
      this.update(reply.fields ?? []);
      // One option can push another out of range or remove it. The reply is then about values that are not shown.
      const shown = this.values;
      const moved = Object.keys(asked).some((key) => JSON.stringify(asked[key]) !== JSON.stringify(shown[key]));
      return mayRepeat && moved ? this.ask(request, false) : reply;
    } catch (error) {
      if (turn === this.#latest) throw error;
    }
  }

  #changed() {
    const now = JSON.stringify([this.values, this.sound]);
    if (now === this.#seen) return;
    this.#seen = now;
    this.#onChange();
  }
}

/**
 * @param {Field} first
 * @param {() => void} changed
 */
function labelled({ key, kind, choices }, changed) {
  const look = kind === "flag" && choices?.length ? "either" : kind;
  const id = uniqueId();
  const attrs = { id, name: key, "aria-describedby": `${id}-hint ${id}-fault` };
  const control = CONTROLS[look](attrs, () => (showFault(), changed()));
  const fault = () => control.fault?.() ?? "";
  const complaint = el("small", { id: `${id}-fault`, class: "lw-fault", role: "alert" });
  function showFault() {
    if (complaint.textContent !== fault()) complaint.textContent = fault();
    control.node.setAttribute("aria-invalid", String(Boolean(fault())));
  }
  const label = el("label", {
    id: `${id}-label`,
    for: ["choices", "either"].includes(look) ? null : id,
    class: "lw-label",
  });
  const hint = el("small", { id: `${id}-hint`, class: "lw-hint" });
  return {
    kind,
    node: el("div", { class: "lw-field", "data-kind": look }, label, control.node, hint, complaint),
    read: control.read,
    fault,
    /** @param {Field} field */
    write(field) {
      label.textContent = words(field.label);
      hint.textContent = words(field.hint);
      control.write(field);
      showFault();
    },
  };
}

/** @type {MakeControl} */
function flag(attrs, changed) {
  const node = el("input", { ...attrs, type: "checkbox", onchange: changed });
  return { node, read: () => node.checked, write: (field) => void (node.checked = Boolean(field.value)) };
}

/** @type {MakeControl} A flag as two answers, of which neither is chosen at first. */
function either({ id, name }, changed) {
  const radios = ["no", "yes"].map((value) => el("input", { type: "radio", name, value, onchange: changed }));
  // A form of its own keeps two open dialogs from sharing one group of radio buttons.
  const node = el("form", { class: "lw-checks", role: "radiogroup", "aria-labelledby": `${id}-label` });
  node.addEventListener("submit", (event) => event.preventDefault());
  const write = (/** @type {Field} */ { choices = [], value, unanswered }) => {
    if (!node.children.length)
      node.append(...radios.map((radio, index) => tickBox(radio, words(choices[index].label))));
    if (!unanswered) radios[Number(value)].checked = true;
  };
  return { node, read: () => (radios.some(({ checked }) => checked) ? radios[1].checked : undefined), write };
}

/** @type {MakeControl} */
function text(attrs, changed) {
  const node = el("input", { ...attrs, type: "text", maxlength: 1000, oninput: changed, onchange: changed });
  const write = (/** @type {Field} */ field) => {
    if (node.ownerDocument.activeElement !== node) node.value = String(field.value);
  };
  return { node, read: () => node.value, write };
}

/** @type {MakeControl} What the user has typed is never changed. While it does not fit, the last that did is read. */
function number(attrs, changed) {
  let value = 0;
  let typed = false;
  const node = el("input", { ...attrs, type: "number", step: 1, oninput: take, onchange: take });
  const fault = () => numberFault(node);
  function take() {
    typed = true;
    if (!fault()) value = Number(node.value);
    changed();
  }
  const write = (/** @type {Field} */ field) => {
    Object.assign(node, { min: String(field.min ?? -LARGEST), max: String(field.max ?? LARGEST) });
    if (!typed) node.value = String(field.value);
    if (!fault()) value = Number(node.value);
  };
  return { node, read: () => value, write, fault };
}

/**
 * A field's choices, with a box that narrows a long list.
 * @param {string} name
 * @param {() => void} redraw
 */
function choiceList(name, redraw) {
  let all = /** @type {Choice[]} */ ([]);
  const search = el("input", { type: "search", name: `${name}-filter`, placeholder: t("Filter…"), oninput: redraw });
  return {
    search,
    /** @param {string[]} [always] Values that stay in view. */
    matches(always = []) {
      const wanted = search.value.trim().toLowerCase();
      return all.filter(({ value, label }) => always.includes(value) || words(label).toLowerCase().includes(wanted));
    },
    /** @param {Field} field @returns {boolean} Whether the choices changed. */
    take(field) {
      const before = JSON.stringify(all);
      all = field.choices ?? [];
      search.hidden = all.length <= LONG_LIST;
      if (search.hidden) search.value = "";
      search.setAttribute("aria-label", t("Filter {list}", { list: field.label }));
      return before !== JSON.stringify(all);
    },
  };
}

/** @type {MakeControl} */
function choice(attrs, changed) {
  let value = "";
  const select = el("select", { ...attrs, onchange: () => ((value = select.value), changed()) });
  const redraw = () => {
    /** @type {HTMLElement[]} */
    const nodes = [];
    for (const each of list.matches()) {
      const [option, label] = [el("option", { value: each.value }, words(each.label)), words(each.group ?? "")];
      if (label && nodes.at(-1)?.getAttribute("label") !== label) nodes.push(el("optgroup", { label }));
      if (label) nodes.at(-1)?.append(option);
      else nodes.push(option);
    }
    fill(select, ...nodes);
    select.value = value;
  };
  const inView = () => list.matches().some((each) => each.value === value);
  // What will be sent is always in view, so a filter that hides it chooses its first match.
  const list = choiceList(attrs.name, () => {
    if (!inView()) value = list.matches()[0]?.value ?? value;
    redraw();
    changed();
  });
  list.search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    event.stopPropagation();
    select.focus();
  });
  const write = (/** @type {Field} */ field) => {
    value = String(field.value);
    if (list.take(field)) {
      if (list.search.hidden) select.removeAttribute("size");
      else select.setAttribute("size", "6");
      redraw();
    } else select.value = value;
  };
  const fault = () => (list.search.value && !inView() ? t("Nothing matches the filter.") : "");
  return { node: div("lw-choice", list.search, select), read: () => value, write, fault };
}

/** @type {MakeControl} */
function choices({ id, name }, changed) {
  let chosen = /** @type {string[]} */ ([]);
  const boxes = el("div", { class: "lw-checks", role: "group", "aria-labelledby": `${id}-label` });
  const box = (/** @type {Choice} */ { value, label }) => {
    const onchange = () => {
      chosen = chosen.filter((other) => other !== value).concat(input.checked ? [value] : []);
      changed();
    };
    const checked = chosen.includes(value);
    const input = el("input", { type: "checkbox", name, value, "data-value": value, checked, onchange });
    return tickBox(input, words(label));
  };
  const redraw = () => fill(boxes, list.matches(chosen).map(box));
  const list = choiceList(name, redraw);
  list.search.addEventListener("keydown", (event) => event.key === "Enter" && event.stopPropagation());
  const write = (/** @type {Field} */ field) => {
    chosen = Array.isArray(field.value) ? field.value : [];
    if (list.take(field)) redraw();
    else for (const input of boxes.querySelectorAll("input")) input.checked = chosen.includes(input.value);
  };
  return { node: div("lw-choice", list.search, boxes), read: () => chosen, write };
}

const CONTROLS = { flag, either, text, number, choice, choices };
