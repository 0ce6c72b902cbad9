/** Carries requests over Foundry's socket to the browser that holds the lease, which may be this one. */

/** @import { Answer, Ask } from "../holder/answers.mjs" */

import { ServerError, newId } from "../client/connection.mjs";
import { codeOf, messageOf } from "../core/errors.mjs";
import { MODULE } from "../core/ids.mjs";
import { answer } from "../holder/answers.mjs";
import { link } from "../holder/link.mjs";
import { t } from "../views/text.mjs";
import { explain, forgetSilentTabs, forgetUser, noteTab, tableStatus } from "./presence.mjs";

const CHANNEL = `module.${MODULE}`;
const PATIENCE_MS = 2500;
const REASSURE_MS = 600;
const TAB = newId();

/** @type {Map<string, {request: Ask, settle: (message: any) => void, extend: () => void}>} */
const pending = new Map();
let lastStatus = "";

/**
 * @param {Ask} request
 * @returns {Promise<Answer>} Rejects with a ServerError. After the code `away` it may still have been ruled on.
 */
export function ask(request) {
  const ticket = newId();
  return new Promise((resolve, reject) => {
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let timer;
    const settle = (/** @type {any} */ { reply, error }) => {
      clearTimeout(timer);
      pending.delete(ticket);
      if (error) reject(new ServerError(error.code, error.message));
      else resolve(reply);
    };
    const extend = () => {
      clearTimeout(timer);
      const message = t("The Leywarden server or the GM's browser did not answer in time.");
      timer = setTimeout(() => settle({ error: { code: "away", message } }), PATIENCE_MS);
    };
    pending.set(ticket, { request, settle, extend });
    extend();
    giveUpIfHopeless();
    if (pending.has(ticket)) send({ type: "ask", ticket, request }, Boolean(link.lease));
  });
}

export function startRelay() {
  game.socket.on(CHANNEL, (/** @type {any} */ message, /** @type {string} */ senderId) => {
    // Foundry names the sender. Nothing in the message does.
    const sender = game.users.get(senderId);
    if (sender && message && typeof message === "object") receive(message, sender, false);
  });
  Hooks.on("userConnected", (user, connected) => {
    if (!connected) forgetUser(user.id);
    statusChanged();
  });
  link.on("change", () => {
    announce();
    if (link.status !== "connected") forgetSilentTabs(game.user.id).then(statusChanged);
    if (link.lease) resend(true);
    statusChanged();
  });
  send({ type: "who" }, false);
}

/**
 * @param {object} message
 * @param {boolean} local
 */
function send(message, local) {
  if (local) receive(message, game.user, true);
  else game.socket.emit(CHANNEL, message);
}

/**
 * @param {any} message
 * @param {FoundryUser} sender
 * @param {boolean} local
 */
function receive(message, sender, local) {
  if (message.type === "ask") return void serve(message, sender, local);
  if (message.type === "who") return announce();
  if (!sender.isGM) return;
  if (message.type === "answer") pending.get(message.ticket)?.settle(message);
  if (message.type === "working") pending.get(message.ticket)?.extend();
  if (message.type !== "status") return;
  noteTab(String(message.tab), sender.id, message.status);
  if (message.gained) resend(false);
  if (message.status !== "connected") {
    if (sender === game.user && link.status === "connected") announce();
    forgetSilentTabs(sender.id).then(statusChanged);
  }
  statusChanged();
}

let announcedLease = link.lease;

function announce() {
  if (!game.user.isGM) return;
  const gained = Boolean(link.lease) && link.lease !== announcedLease;
  announcedLease = link.lease;
  send({ type: "status", tab: TAB, status: link.status, gained }, false);
}

/**
 * The requests keep their ids, so the new holder gets any ruling that the old one did.
 * @param {boolean} local
 */
function resend(local) {
  for (const [ticket, { request }] of [...pending]) send({ type: "ask", ticket, request }, local);
}

function statusChanged() {
  giveUpIfHopeless();
  const status = tableStatus();
  if (status !== lastStatus) Hooks.callAll(`${MODULE}.status`, (lastStatus = status));
}

function giveUpIfHopeless() {
  const status = tableStatus();
  if (status === "connected" || status === "connecting") return;
  for (const { settle } of [...pending.values()]) settle({ error: { code: "away", message: explain(status) } });
}

/**
 * @param {{ticket: string, request: Ask}} message
 * @param {FoundryUser} sender
 * @param {boolean} local
 */
async function serve({ ticket, request }, sender, local) {
  const { lease } = link;
  if (!lease) return;
  let [progress, reassuredAt] = [lease.progress, Date.now()];
  const stillWanted = () => Date.now() - reassuredAt < PATIENCE_MS;
  const timer = setInterval(() => {
    if (lease.progress === progress || !stillWanted()) return;
    [progress, reassuredAt] = [lease.progress, Date.now()];
    send({ type: "working", ticket }, local);
  }, REASSURE_MS);
  try {
    send({ type: "answer", ticket, reply: await answer(lease, sender, request, stillWanted) }, local);
  } catch (error) {
    // Without the lease, answering is the next holder's job.
    if (!lease.open || codeOf(error) === "no-lease") return;
    if (!codeOf(error)) console.error(error);
    send({ type: "answer", ticket, error: { code: codeOf(error) || "internal", message: messageOf(error) } }, local);
  } finally {
    clearInterval(timer);
  }
}
