// How the module "Advanced Magic" joins a cast. Every spell costs 2 of its points here.
const pointsOf = ({ items, flags }) => items.get(flags.dnd5espellpoints?.item);

Hooks.on("dnd5e.preUseActivity", ({ isSpell, actor, item }, { consume }) => {
  if (!isSpell || !item.system.level || !pointsOf(actor)) return;
  Object.assign(consume, { canUseSpellpoints: true, spellPoints: consume.spellSlot, spellSlot: false });
});

Hooks.on("dnd5e.preActivityConsumption", ({ actor }, { consume }) => {
  const points = consume?.spellPoints && !consume.spellSlot && pointsOf(actor);
  if (points) points.update({ "system.uses.spent": points.system.uses.spent + 2 });
});
