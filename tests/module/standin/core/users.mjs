import { ApplicationV2 } from "./applications.mjs";
import { DocumentCollection } from "./collection.mjs";
import { Document, text } from "./document.mjs";
import { ForeignDocumentField, NumberField } from "./fields.mjs";
import { escapeHTML } from "./utils.mjs";

const PLAYER_PERMISSIONS = ["QUERY_USER", "TEMPLATE_CREATE", "MESSAGE_WHISPER", "MACRO_SCRIPT"];

export class User extends Document {
  static metadata = { name: "User", collection: "users" };

  active = false;
  targets = new Set();

  static defineFields() {
    const character = new ForeignDocumentField({ documentName: "Actor" });
    return { name: text(), role: new NumberField({ initial: 1 }), avatar: text(CONST.DEFAULT_TOKEN), character };
  }

  get isGM() {
    return this.hasRole("ASSISTANT");
  }

  get isSelf() {
    return this.id === game.userId;
  }

  get isActiveGM() {
    return this === game.users.activeGM;
  }

  hasRole(role) {
    return this.role >= (CONST.USER_ROLES[role] ?? role);
  }

  can(permission) {
    return this.isGM || PLAYER_PERMISSIONS.includes(permission);
  }

  hasPermission(permission) {
    return this.can(permission);
  }

  getUserLevel(user) {
    return user === this ? 3 : 0;
  }
}

export class Users extends DocumentCollection {
  get current() {
    return game.user;
  }

  get players() {
    return this.filter((user) => !user.isGM);
  }

  _announce(userId, active) {
    const user = Object.assign(this.get(userId), { active });
    ui.players.render();
    Hooks.callAll("userConnected", user, active);
  }

  get activeGM() {
    const candidates = this.filter((user) => user.active && user.isGM);
    return candidates.sort((a, b) => b.role - a.role || (a.id < b.id ? -1 : 1))[0] ?? null;
  }
}

/** The list of connected users. */
export class Players extends ApplicationV2 {
  static DEFAULT_OPTIONS = { id: "players", tag: "aside", window: { frame: false, positioned: false } };

  _renderHTML() {
    const row = ({ id, name }) => `<li class="player" data-user-id="${id}">${escapeHTML(name)}</li>`;
    const rows = game.users.filter(({ active }) => active).map(row);
    return `<div id="players-active"><ol class="players-list">${rows.join("")}</ol></div>`;
  }

  _replaceHTML(html, content) {
    content.innerHTML = html;
  }
}
