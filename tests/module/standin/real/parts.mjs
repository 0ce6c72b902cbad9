import { deepClone, parseHTML } from "../core/utils.mjs";
import { loadTemplates, renderTemplate } from "./templates.mjs";

/** An application made of `PARTS`. A render replaces each part where it stands, and leaves the rest of the window. */
export const HandlebarsApplicationMixin = (Base) =>
  class HandlebarsApplication extends Base {
    static PARTS = {};

    #descriptors;
    parts = {};

    _configureRenderParts() {
      return deepClone(this.constructor.PARTS);
    }

    _configureRenderOptions(options) {
      super._configureRenderOptions(options);
      this.#descriptors = this._configureRenderParts(options);
      options.parts ??= Object.keys(this.#descriptors);
    }

    async _preparePartContext(partId, context) {
      return Object.assign(context, { partId: `${this.id}-${partId}` });
    }

    async _renderHTML(context, options) {
      const drawn = {};
      for (const id of options.parts.filter((name) => name in this.#descriptors)) {
        const { template, templates = [], classes = [] } = this.#descriptors[id];
        await loadTemplates(templates);
        const part = parseHTML(await renderTemplate(template, await this._preparePartContext(id, context, options)));
        if (!part?.tagName) throw new Error(`Template part "${id}" must render a single HTML element.`);
        part.dataset.applicationPart = id;
        part.classList.add(...classes.filter(Boolean));
        drawn[id] = part;
      }
      return drawn;
    }

    _replaceHTML(drawn, content, options) {
      for (const [id, part] of Object.entries(drawn)) {
        const before = content.querySelector(`[data-application-part="${id}"]`);
        if (before) before.replaceWith(part);
        else content.append(part);
        this._attachPartListeners(id, part, options);
        this.parts[id] = part;
      }
    }

    _attachPartListeners() {}
  };
