import { DataModel } from "./data-model.mjs";
import { Document, text } from "./document.mjs";
import { DataField, DocumentIdField } from "./fields.mjs";
import { deepClone, isSubclass } from "./utils.mjs";

export class Setting extends Document {
  static metadata = { name: "Setting", collection: "settings" };

  static defineFields() {
    return { key: text(), value: text("null"), user: new DocumentIdField() };
  }

  _onCreate(data, options, userId) {
    if (this.user && this.user !== game.userId) return;
    const config = game.settings.settings.get(this.key);
    config?.onChange?.(game.settings.get(config.namespace, config.key));
    if (this.key === "core.time") game.time._announce(options, userId);
  }

  _onUpdate(changed, options, userId) {
    this._onCreate(changed, options, userId);
  }
}

function cast({ type }, value) {
  if (type instanceof DataField) return type.initialize(type.clean(value));
  if (isSubclass(type, DataModel)) return new type(value ?? {});
  return value !== null && [String, Number, Boolean].includes(type) ? type(value) : value;
}

export class ClientSettings {
  settings = new Map();
  menus = new Map();

  get storage() {
    return new Map([
      ["client", localStorage],
      ["world", game.collections.get("Setting")],
    ]);
  }

  register(namespace, key, config) {
    const id = `${namespace}.${key}`;
    const fallback = config.default ?? config.type?.getInitialValue?.() ?? null;
    this.settings.set(id, { scope: "client", ...config, default: fallback, id, namespace, key });
  }

  registerMenu(namespace, key, config) {
    const bases = [foundry.applications.api.ApplicationV2, globalThis.FormApplication].filter(Boolean);
    if (!bases.some((Base) => isSubclass(config.type, Base))) {
      throw new Error("You must provide a menu type that is an ApplicationV2 subclass");
    }
    this.menus.set(`${namespace}.${key}`, { ...config, namespace, key: `${namespace}.${key}` });
  }

  #config(namespace, key) {
    const config = this.settings.get(`${namespace}.${key}`);
    if (!config) throw new Error(`"${namespace}.${key}" is not a registered game setting`);
    return config;
  }

  #stored({ id, scope }) {
    const user = scope === "user" ? game.userId : null;
    return game.collections.get("Setting").find((setting) => setting.key === id && setting.user === user);
  }

  get(namespace, key) {
    const config = this.#config(namespace, key);
    const json = config.scope === "client" ? localStorage.getItem(config.id) : this.#stored(config)?.value;
    return cast(config, json ? JSON.parse(json) : deepClone(config.default));
  }

  async set(namespace, key, value) {
    const config = this.#config(namespace, key);
    const json = JSON.stringify(value === undefined ? config.default : value);
    if (config.scope === "client") {
      const isChanged = localStorage.getItem(config.id) !== json;
      localStorage.setItem(config.id, json);
      if (isChanged) config.onChange?.(this.get(namespace, key));
      if (isChanged) Hooks.callAll("clientSettingChanged", config.id, value, {});
    } else if (!game.ready) {
      throw new Error("You may not set a World-level Setting before the Game is ready.");
    } else {
      const user = config.scope === "user" ? game.userId : null;
      await (this.#stored(config)?.update({ value: json }) ?? Setting.create({ key: config.id, value: json, user }));
    }
    return this.get(namespace, key);
  }
}

export class GameTime {
  worldTime = game.settings.get("core", "time");

  advance(seconds) {
    return this.set(this.worldTime + seconds);
  }

  set(time) {
    return game.settings.set("core", "time", time);
  }

  _announce(options, userId) {
    const before = this.worldTime;
    this.worldTime = game.settings.get("core", "time");
    Hooks.callAll("updateWorldTime", this.worldTime, this.worldTime - before, options, userId);
  }
}
