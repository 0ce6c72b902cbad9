// A creature that is hit is offered its reactions. The attacker's browser decides which.
import { handlers, playerFor, runAs } from "./socket.mjs";

function highestSlot({ system: { spells = {} } }) {
  return Math.max(0, ...Object.values(spells).map(({ value, level }) => (value > 0 && level) || 0));
}

function isOnOffer(activity) {
  const { type, system, flags, actor } = activity.item;
  if (activity.activation.type !== "reaction" || flags.dnd5e?.cachedFor) return false;
  if (type !== "spell" || ["atwill", "innate"].includes(system.method)) return true;
  return (system.prepared > 0 || system.method !== "spell") && system.level <= highestSlot(actor);
}

handlers.chooseReaction = async (uuids) => {
  const activities = uuids.map((uuid) => fromUuidSync(uuid));
  const name = await globalThis.MidiQOL.answers.reaction(activities.map(({ item }) => item.name));
  const midiOptions = { configureDialog: true, isReaction: true, workflowOptions: { targetConfirmation: "none" } };
  await activities.find(({ item }) => item.name === name)?.use({ midiOptions }, {}, {});
};

export async function offerReactions(actor) {
  const offered = actor.items.contents.flatMap((item) => item.system.activities?.filter(isOnOffer) ?? []);
  const uuids = offered.map(({ uuid }) => uuid);
  if (uuids.length) await runAs(playerFor(actor), "chooseReaction", uuids);
}
