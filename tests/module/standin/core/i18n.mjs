import { host } from "./host.mjs";
import { expandObject, getProperty, mergeObject } from "./utils.mjs";

export class Localization {
  translations = {};
  _fallback = {};

  constructor(lang) {
    this.lang = lang;
  }

  static localizeDataModel() {}
  static localizeSchema() {}

  _load(packages) {
    for (const { lang, json } of packages.flatMap((entry) => entry.translations)) {
      if (lang === this.lang) mergeObject(this.translations, expandObject(JSON.parse(json)));
      else if (lang === "en") mergeObject(this._fallback, expandObject(JSON.parse(json)));
    }
  }

  #lookUp(key, fallback = true) {
    const found = getProperty(this.translations, key) ?? (fallback ? getProperty(this._fallback, key) : undefined);
    return typeof found === "string" ? found : undefined;
  }

  has(key, fallback) {
    return this.#lookUp(key, fallback) !== undefined;
  }

  localize(key, data) {
    if (data && game.release.generation >= 14) return this.format(key, data);
    const found = typeof key === "string" ? this.#lookUp(key) : undefined;
    if (found === undefined && /^\w+\.[\w.-]+$/.test(key)) host.missingTranslations.add(key);
    return found ?? key;
  }

  format(key, data = {}) {
    return this.localize(key)?.replace(/{([^}]+)}/g, (_, name) => data[name]);
  }

  getListFormatter({ style = "long", type = "conjunction" } = {}) {
    return new Intl.ListFormat(this.lang, { style, type });
  }
}
