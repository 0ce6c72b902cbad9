// Core's Handlebars: its helpers, its generic templates, and the loading of the system's own.
import { host } from "../core/host.mjs";
import { escapeHTML } from "../core/utils.mjs";
import { createSelectInput } from "./form-fields.mjs";

export const Handlebars = host.system.templates.createHandlebars();

const RUNTIME_OPTIONS = { allowProtoMethodsByDefault: true, allowProtoPropertiesByDefault: true };
const localize = (key) => escapeHTML(game.i18n.localize(key));
const safe = (html) => new Handlebars.SafeString(html);

const templates = {
  "templates/generic/form-footer.hbs"({ buttons = [] }) {
    const draw = ({ type = "submit", action = "", cssClass = "", icon = "", label }) =>
      `<button type="${type}" class="${cssClass}" data-action="${action}">
        <i class="${icon}" inert></i> <span>${localize(label)}</span></button>`;
    return `<footer class="form-footer">${buttons.map(draw).join("")}</footer>`;
  },
};

const templateAt = (path) => (templates[path] ??= host.system.templates.compile(Handlebars, path));

export async function renderTemplate(path, context) {
  return templateAt(path)(context ?? {}, RUNTIME_OPTIONS);
}

/** Registers partials, by their names or else their paths. Each is compiled when it is first drawn. */
export async function loadTemplates(paths) {
  const named = Array.isArray(paths) ? paths.map((path) => [path, path]) : Object.entries(paths);
  for (const [name, path] of named) Handlebars.registerPartial(name, (...args) => templateAt(path)(...args));
}

/** Handlebars passes its own options after a helper's arguments. */
const ofArguments =
  (helper) =>
  (...args) =>
    helper(args.slice(0, -1));

const outerHTML = (made) => safe((made.outerHTML ? [made] : [...made]).map((node) => node.outerHTML).join(""));

function selectOptions(choices, { hash: { selected, valueAttr, labelAttr = "label", ...config } }) {
  const isList = Array.isArray(choices);
  const options = Object.entries(choices ?? {}).map(([key, choice]) => ({
    value: choice?.[valueAttr ?? "value"] ?? (isList && valueAttr ? choice : key),
    label: choice?.[labelAttr] ?? choice,
  }));
  return safe(createSelectInput({ ...config, options, value: selected }).innerHTML);
}

Handlebars.registerHelper({
  localize: (key, { hash }) =>
    Object.keys(hash).length ? game.i18n.format(String(key), hash) : game.i18n.localize(key?.string ?? key),
  concat: ofArguments((parts) => safe(parts.join(""))),
  and: ofArguments((values) => values.every(Boolean)),
  or: ofArguments((values) => values.some(Boolean)),
  not: (value) => !value,
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  gt: (a, b) => a > b,
  lte: (a, b) => a <= b,
  gte: (a, b) => a >= b,
  ifThen: (test, yes, no) => (test ? yes : no),
  checked: (value) => (value ? "checked" : ""),
  disabled: (value) => (value ? "disabled" : ""),
  numberFormat: (value, { hash: { decimals = 0, sign } }) =>
    `${sign && value >= 0 ? "+" : ""}${Number(value).toFixed(decimals)}`,
  selectOptions,
  formInput: (field, { hash }) => outerHTML(field.toInput(hash)),
  formField(field, { hash: { label, hint, classes, ...input } }) {
    return outerHTML(field.toFormGroup({ label, hint, classes, localize: input.localize }, input));
  },
});
