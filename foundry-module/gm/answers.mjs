/** The GM's end of the relay: checks who is asking, asks the server, and answers with what a player may know. */

/** @import { Answer, Ask, Serve } from "../player/relay.mjs" */
/** @import { Absences } from "./absences.mjs" */
/** @import { Lease } from "./lease.mjs" */
/** @import { GmSession } from "./session.mjs" */

import { ServerError } from "../client/connection.mjs";
import { codeOf, messageOf } from "../core/errors.mjs";
import { pause } from "../core/timing.mjs";
import { patienceFor } from "../player/relay.mjs";
import { t } from "../views/text.mjs";
import { publicPart } from "../world/cards.mjs";
import { asUser, casterId, owns } from "../world/state.mjs";
import { checkRequest, forbidden, ownedActor, permitted } from "./permissions.mjs";
import { quote, sendWhenCurrent, submit } from "./requests.mjs";
import { offerButton } from "./settle.mjs";
import { vetted } from "./vetting.mjs";

const REASSURE_MS = 600;

/**
 * @param {GmSession} session
 * @param {Absences} absences
 * @returns {Serve} It stays silent without the lease, because the browser that has it will answer.
 */
export function answering(session, absences) {
  return async (user, ask, reply) => {
    const { lease } = session;
    if (!lease) return;
    let [progress, reassuredAt] = [lease.progress, Date.now()];
    const stillWaiting = () => !absences.isCancelled(user, ask?.id) && Date.now() - reassuredAt < patienceFor(ask);
    const timer = setInterval(() => {
      if (lease.progress === progress || !stillWaiting()) return;
      [progress, reassuredAt] = [lease.progress, Date.now()];
      reply({ type: "working" });
    }, REASSURE_MS);
    try {
      const answered = await whileSlow(() => answer(ask, { session, lease, user, stillWaiting }), stillWaiting);
      if (answered.ruling && !absences.isCancelled(user, ask.id)) absences.expect(user, answered.ruling);
      reply({ type: "answer", reply: answered });
    } catch (error) {
      if (!lease.open || codeOf(error) === "no-lease") return;
      if (!codeOf(error)) console.error(error);
      reply({ type: "answer", error: { code: codeOf(error) || "internal", message: messageOf(error) } });
    } finally {
      clearInterval(timer);
    }
  };
}

/**
 * A server that is slow to answer is asked again under the same id. The connection decides when it is gone.
 * @type {(attempt: () => Promise<Answer>, stillWaiting: () => boolean) => Promise<Answer>}
 */
async function whileSlow(attempt, stillWaiting) {
  for (; ; await pause(REASSURE_MS)) {
    try {
      return await attempt();
    } catch (error) {
      if (!["timeout", "behind"].includes(codeOf(error)) || !stillWaiting()) throw error;
    }
  }
}

/**
 * @param {Ask} ask
 * @param {{session: GmSession, lease: Lease, user: FoundryUser, stillWaiting: () => boolean}} context
 * @returns {Promise<Answer>}
 */
async function answer(ask, { session, lease, user, stillWaiting }) {
  checkRequest(ask);
  const owned = ownedActor(user, ask.actor);
  const by = asUser(user);
  // Reading changes nothing, so it waits for no turn. The server leaves out what this user may not see.
  if (ask.type === "read") {
    const reader = { by, actor: casterId(owned) };
    if (ask.page === "guide") return { guide: (await lease.request({ type: "explain", ...reader })).guide };
    return { casts: await lease.request({ type: "owncasts", ...reader, before: ask.before }) };
  }
  // Checked on arrival, while a piece of ammunition that was just shot still exists.
  const order = ask.type === "amend" ? undefined : permitted(user, owned, ask.command, ask.caster);
  const { actor = owned, command } = /** @type {ReturnType<typeof permitted>} */ (order ?? {});

  return session.inTurnOf(user, lease, async () => {
    if (!stillWaiting() || session.settler.abandoned.has(ask.id))
      throw new ServerError("away", t("The server did not answer in time."));
    if (ask.type === "quote") {
      return { form: (await quote(lease, { by, actor, command, scene: ask.scene })).form };
    }
    let reply;
    if (ask.type === "amend") {
      const { id, ruling, key, action, revision, values, waiting } = ask;
      // These two come through the queue, where they are checked against the chat.
      if (!user.isGM && ["abort", "missed"].includes(action)) throw forbidden();
      const amend = { id, by, ruling, key, action, revision, values, waiting, actor: casterId(actor) };
      reply = await sendWhenCurrent(lease, actor, () => ({ type: "amend", ...amend }));
    } else {
      const { id, visibility, scene, form } = ask;
      const checked = user.isGM ? command : vetted(lease, owned, { actor, command });
      reply = await submit(lease, { id, by, actor, command: checked, visibility, scene, form });
    }
    if (reply.type === "quoted") return { form: reply.form };
    if (reply.type !== "ruled") return {};
    if (reply.ruling.plan?.wielder === casterId(owned)) return { ruling: publicPart(reply.ruling) };
    // Repeating the id of someone else's command must not fetch its ruling.
    if (reply.ruling.actor !== casterId(actor)) throw forbidden();
    const plan = reply.ruling.casters_plan ?? reply.ruling.plan;
    if (actor === owned || owns(user, actor)) return { ruling: { ...publicPart(reply.ruling), plan } };
    await offerButton(lease, reply.ruling, asUser(game.user));
    return {};
  });
}
