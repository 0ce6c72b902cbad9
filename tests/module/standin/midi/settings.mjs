const DEFAULTS = {
  consumeResource: "both",
  requiresTargets: "none",
  autoRollAttack: false,
  autoRollDamage: "none",
  autoCheckSaves: "none",
  autoApplyDamage: "yesCard",
  attackPerTarget: false,
  singleConcentrationRoll: true,
};

/**
 * `line` is not one of midi-qol's. It picks the releases for dnd5e 5.3 ("5.3"), those for dnd5e 6 ("6"), or the
 * branch that is to follow them ("next").
 */
export function settings() {
  const line = parseInt(game.system.version) < 6 ? "5.3" : "6";
  return { ...DEFAULTS, line, ...game.settings.get("midi-qol", "ConfigSettings") };
}
