// Loads real dnd5e documents from JSON Lines files kept outside the repository.
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const folder = process.env.DND5E_DATA ?? fileURLToPath(new URL("../../../../../shared/data", import.meta.url));

/** A reason to skip a test that needs these documents, or false. */
export const srdSkip =
  !existsSync(path.join(folder, "actors.jsonl")) && "it needs dnd5e's real documents in DND5E_DATA";

function read(name) {
  const lines = readFileSync(path.join(folder, `${name}.jsonl`), "utf8").split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

function named(entries, name) {
  const found = entries.find((entry) => entry.name === name);
  if (!found) throw new Error(`No document is named ${name}`);
  return found;
}

const levelOf = ({ items }) => items.reduce((sum, item) => sum + (item.type === "class" ? item.system.levels : 0), 0);

export const srdSpells = (edition = "2024") => read(`spells-${edition}`);
export const srdSpell = (name, edition) => named(srdSpells(edition), name);
export const srdItem = (name) => named(read("items"), name);
export const srdFeatures = () => read("features");
export const srdMonsters = () => read("monsters");
export const srdHeroes = () => [...read("heroes"), ...read("actors")].filter(({ type }) => type === "character");
export const srdActors = () => read("actors");

export const srdHero = (name) => named(read("heroes"), name);

export function srdMonster(name, edition) {
  return named(
    read("monsters").filter(({ system }) => system.source.rules === edition),
    name,
  );
}

export function srdActor(name, { level } = {}) {
  return named(
    srdActors().filter((actor) => level === undefined || levelOf(actor) === level),
    name,
  );
}

/** Compendiums with every SRD spell of both editions, and the spell lists. */
export function srdPacks() {
  const page = ({ edition, ...list }, index) => ({
    ...list,
    _id: `spellList${String(index).padStart(7, "0")}`,
    type: "spells",
    flags: { world: { edition } },
  });
  return [
    { id: "dnd5e.spells", label: "Spells (SRD)", type: "Item", documents: srdSpells("2014") },
    { id: "dnd5e.spells24", label: "Spells", type: "Item", documents: srdSpells("2024") },
    { id: "dnd5e.lists", label: "Spell Lists", type: "JournalEntryPage", documents: read("spell-lists").map(page) },
  ];
}
