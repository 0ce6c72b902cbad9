// Where messages keep their facts. The setting `messageLayout: 6` imitates what is reported of dnd5e 6.

export const isSix = () => game.settings.get("dnd5e", "messageLayout") === 6;

/** Message data that names an activity, its item and targets and, for a roll, its kind. */
export function subjectData(subject, roll) {
  if (isSix()) return { system: subject, ...(roll && { type: roll }) };
  return { system: {}, flags: { dnd5e: { ...subject, ...(roll && { messageType: "roll", roll: { type: roll } }) } } };
}

export const originPath = () => (isSix() ? "system.origin" : "flags.dnd5e.originatingMessage");

export function factsOf({ type, system, flags }) {
  if (isSix()) return { ...system, roll: type };
  const { activity, item, originatingMessage, roll } = flags.dnd5e ?? {};
  return { activity, item, origin: originatingMessage, roll: roll?.type };
}
