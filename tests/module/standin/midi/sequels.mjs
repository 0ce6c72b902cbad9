// The uses that midi-qol starts by itself.
const nothing = () => ({ action: false, resources: false, spellSlot: false });
const levelOf = ({ chatCard: { system } }) => system.level ?? system.spellLevel ?? undefined;

export async function attackEachTarget(flow) {
  for (const [index, target] of [...flow.targets].entries()) {
    const activity = flow.item.clone({}, { keepId: true }).system.activities.get(flow.activity.id);
    const workflowOptions = { ...flow.workflowOptions, attackSplit: { index, count: flow.targets.size } };
    const midiOptions = { targetsToUse: new Set([target]), spellLevel: levelOf(flow), workflowOptions };
    const usage = { consume: nothing(), concentration: { begin: false, end: null }, midiOptions };
    if (!(await activity.use(usage, { configure: false }, { data: { system: { origin: flow.chatCard.id } } }))) return;
  }
}

/** midi-qol keeps this choice in the activity's own data. Here it is the item's flag `triggers`, by activity id. */
export async function useTriggered(flow) {
  const { id, consume } = flow.item.flags["midi-qol"]?.triggers?.[flow.activity.id] ?? {};
  const midiOptions = { isTriggered: true, workflowOptions: { triggeringWorkflowId: flow.id } };
  const usage = { midiOptions, ...(!consume && { consume: nothing() }) };
  await flow.item.system.activities.get(id)?.use(usage, { configure: true }, {});
}

/** A creature enters a spell's area. */
export function actAgain(activity, token, spellLevel) {
  const workflowOptions = { noProvokeReaction: true, autoConsumeResource: "both" };
  const midiOptions = { targetsToUse: new Set([token]), spellLevel, workflowOptions };
  return activity.use({ midiOptions }, { configure: false }, { create: true });
}

/** An effect with magical damage over time comes up, for which a spell is made up on the actor that it came from. */
export function actOverTime(source, token, formula) {
  const part = { custom: { enabled: true, formula }, types: ["fire"] };
  const activity = { _id: "overtime00000000", type: "damage", damage: { parts: [part] } };
  const system = { level: 1, method: "atwill", activities: { [activity._id]: activity } };
  const flags = { "midi-qol": { syntheticItem: true } };
  const data = { _id: foundry.utils.randomID(), name: "Burning", type: "spell", system, flags };
  const item = new CONFIG.Item.documentClass(data, { parent: source });
  item.prepareFinalAttributes();
  const midiOptions = { configureDialog: false, targetsToUse: new Set([token]), workflowOptions: { isOverTime: true } };
  return item.use({ midiOptions }, { configure: false });
}
