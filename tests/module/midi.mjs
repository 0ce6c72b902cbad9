/** A table with the imitation of midi-qol. */

import { openTable } from "./table.mjs";

export const AUTOMATIC = { autoRollAttack: true, autoRollDamage: "onHit", autoCheckSaves: "all" };

/** The releases for dnd5e 5.3 and for 6, and the branch that follows them. Each is tried on whichever dnd5e runs. */
export const LINES = ["5.3", "6", "next"];

export function openMidiTable(test, { midi = {}, ...options } = {}) {
  return openTable(test, { ...options, world: { ...options.world, midi } });
}

/** Replaces the settings that differ from the imitation's defaults. */
export async function setMidi(table, settings) {
  await table.gm.game.settings.set("midi-qol", "ConfigSettings", settings);
  await table.world.settle();
}

export const midiOf = (client) => client.window.MidiQOL;

export const workflowOf = (client, card) => midiOf(client).Workflow.getWorkflow(card.uuid);

export const tokenFor = (client, actor, more) => ({
  name: client.actor(actor).name,
  actor: client.actor(actor),
  ...more,
});

export function aim(client, actors = [], more) {
  client.game.user.targets.clear();
  for (const actor of actors) client.game.user.targets.add(tokenFor(client, actor, more));
}
