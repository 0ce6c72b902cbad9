/** The spell list pages that the world's compendiums hold for the edition in force. */
export async function spellListPages() {
  const edition = game.settings.get("dnd5e", "rulesVersion") === "legacy" ? "2014" : "2024";
  return (await game.packs.get("dnd5e.lists")?.getDocuments({ "flags.world.edition": edition })) ?? [];
}
