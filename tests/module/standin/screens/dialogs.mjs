// dnd5e's own dialogs are not drawn. Each is logged and then accepted, unless the test has set an answer for it.
import { host } from "../core/host.mjs";

async function ask(kind, ...args) {
  host.systemDialogs.push(kind);
  return host.answers[kind]?.(...args);
}

export async function usageDialog(activity, usageConfig) {
  if ((await ask("usage", activity, usageConfig)) === false) throw new Error("The usage dialog was closed");
  return usageConfig;
}

export async function activityDialog(item) {
  const answer = await ask("activity", item);
  return answer === false ? null : (answer ?? item.system.activities.find((activity) => activity.canUse));
}

export async function restDialog(actor, config) {
  if ((await ask("rest", actor, config)) === false) throw new Error("The rest dialog was closed");
  return config;
}

/** The rolls that a roll dialog would hand back. */
export async function rollDialog(RollClass, config, dialog) {
  return (await ask("roll", config)) === false ? [] : buildRolls(RollClass, config, dialog);
}

export function buildRolls(RollClass, config, dialog) {
  return config.rolls.map((roll, index) => {
    dialog.options?.buildConfig?.(config, roll, null, index);
    for (const name of config.hookNames)
      Hooks.callAll(`dnd5e.postBuild${name.capitalize()}RollConfig`, config, roll, index);
    return RollClass.fromConfig(roll, config);
  });
}

/** There is no canvas, so placing a template only asks; an answer that never comes is a user who never clicks. */
export function templatePreviews(activity) {
  const data = { t: activity.target.template.type, distance: activity.target.template.size };
  if (!Hooks.call("dnd5e.preCreateActivityTemplate", activity, data)) return [];
  return [{ drawPreview: async () => ((await ask("template", activity)) === false ? null : data) }];
}
