const addEffect = (actor, data) => actor.createEmbeddedDocuments("ActiveEffect", [{ name: "New", ...data }]);

/** By the words with which the stand-in names each. */
export const deprecatedUses = {
  "the key flags.old.-=gone": (actor) => actor.update({ "flags.old.-=gone": null }),
  "the key flags.world.==kept": (actor) => actor.update({ flags: { world: { "==kept": {} } } }),
  "the option rollMode": () => ChatMessage.create({ content: "Psst" }, { rollMode: "gmroll" }),
  "the roll mode": () => ChatMessage.create({ content: "Psst" }, { messageMode: "gmroll" }),
  "ChatMessage.applyRollMode": () => ChatMessage.applyRollMode({}, "gm"),
  "an effect's changes": (actor) => addEffect(actor, { changes: [] }),
  "a change's mode": (actor) => addEffect(actor, { system: { changes: [{ key: "name", mode: 5 }] } }),
  "an effect's duration.seconds": (actor, effect) => effect.update({ "duration.seconds": 60 }),
  "an effect's duration.startTime": (actor, effect) => effect.duration.startTime,
  "ActiveEffect#changes": (actor, effect) => effect.changes,
  "CONST.ACTIVE_EFFECT_MODES": () => CONST.ACTIVE_EFFECT_MODES.ADD,
  "foundry.utils.objectsEqual": () => foundry.utils.objectsEqual({}, {}),
  "mergeObject's performDeletions": () => foundry.utils.mergeObject({}, {}, { performDeletions: true }),
};

export async function currentUses(actor, effect) {
  await actor.update({ "flags.old": { gone: globalThis._del, kept: globalThis._replace({ b: 2 }) } });
  await actor.unsetFlag("old", "absent");
  await ChatMessage.create({ content: "Psst" }, { messageMode: "gm" });
  await new Roll("1d4").toMessage();
  await addEffect(actor, { system: { changes: [] }, duration: { value: effect.duration.seconds, units: "seconds" } });
}
