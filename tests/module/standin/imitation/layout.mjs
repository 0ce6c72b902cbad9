// Where messages keep their facts: dnd5e 5 in flags, and 6 in `system`.
import { isSix } from "./config.mjs";

/** Message data that names an activity, its item and targets and, for a roll, its kind. */
export function subjectData(subject, roll) {
  if (isSix()) return { system: subject, ...(roll && { type: roll }) };
  return { system: {}, flags: { dnd5e: { ...subject, ...(roll && { messageType: "roll", roll: { type: roll } }) } } };
}

export const originPath = () => (isSix() ? "system.origin" : "flags.dnd5e.originatingMessage");

export function factsOf({ type, system, flags, _source }) {
  if (isSix()) return { activity: system.activity, item: system.item, origin: _source.system.origin, roll: type };
  const { activity, item, originatingMessage, roll } = flags.dnd5e ?? {};
  return { activity, item, origin: originatingMessage, roll: roll?.type };
}
