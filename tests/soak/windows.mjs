/** A user at the module's windows, who answers at random. */

import { setTimeout as sleep } from "node:timers/promises";
import { parsed } from "./witness.mjs";

const POLL_MS = 8;
const STALL_MS = 60_000;

export class Windows {
  constructor(world, random, fault) {
    Object.assign(this, { world, random, fault });
  }

  async pressed(button) {
    button?.click();
    for (const end = Date.now() + STALL_MS; button?.hasAttribute("aria-busy") && Date.now() < end;)
      await sleep(POLL_MS);
  }

  /** Deals with the module's windows until the work is done and the tab waits for nothing more, or is closed. */
  async attend(client, work) {
    const { window } = client;
    let working = true;
    const finished = Promise.resolve(work)
      .catch((error) => isRefusal(error) || client.report(error, "a move"))
      .then(() => (working = false));
    const waitsForRuling = () => Object.keys(parsed(client.game.settings.get("leywarden", "owed")) ?? {}).length;
    for (const deadline = Date.now() + STALL_MS; ;) {
      await (working ? Promise.race([finished, sleep(POLL_MS)]) : this.world.settle());
      if (client.isClosed || client.window !== window) return;
      const open = client.document.querySelector(".lw-window");
      if (open) this.#answer(open);
      else if (!working && !waitsForRuling()) return;
      if (Date.now() > deadline) {
        const owed = client.game.settings.get("leywarden", "owed");
        const story = JSON.stringify({
          working,
          window: open?.textContent,
          owed,
          told: client.notifications.slice(-2),
        });
        this.fault("diverged", `${client.name} is stuck: ${story}`);
        return client.game.settings.set("leywarden", "owed", "");
      }
      if (!working) await sleep(POLL_MS);
    }
  }

  #answer(window) {
    const { random } = this;
    if (!window.querySelector(".leywarden") || window.querySelector("[aria-busy]")) return;
    const name = /lw-window-(\w+)/.exec(window.className)[1];
    const press = (action) => random.pick([...window.querySelectorAll(`[data-action="${action}"]`)])?.click();
    if (name === "question") return press(random.chance(0.85) ? "answer" : "close");
    if (name === "ledger") return press("cancel");
    if (name === "away") return press(random.weighted({ anyway: 6, retry: 1, cancel: 2 }));
    if (window.querySelector(".lw-problem:not([hidden])")) return press("cancel");
    if (random.chance(0.5) && this.#changeField(window)) return;
    press({ form: random.chance(0.95) ? "submit" : "cancel", override: "apply" }[name] ?? "close");
  }

  #changeField(window) {
    const { random } = this;
    const field = random.pick([...window.querySelectorAll(".lw-field :is(select, [type=checkbox], [type=number])")]);
    if (!field) return false;
    const least = Math.max(Number(field.min), -5);
    if (field.type === "checkbox") field.checked = !field.checked;
    else if (field.type === "number")
      field.value = String(random.between(least, Math.min(Number(field.max), least + 20)));
    else field.value = random.pick([...field.options])?.value ?? "";
    field.dispatchEvent(new field.ownerDocument.defaultView.Event("change", { bubbles: true }));
    return true;
  }
}

/** One that a user would read, and play on. The stand-in's compendium holds only a few spells. */
function isRefusal({ code, message }) {
  return Boolean(code) || message.includes("nor in a compendium");
}
