// Reads the manifests and translations of the game system and of modules from disk.
import { readFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { manifestOf } from "../imitation/manifest.mjs";
import { templatesOf } from "./templates.mjs";

/** The folder of the real dnd5e that clients load, if any. */
export const realSystem = process.env.DND5E_SYSTEM || null;

/** The major version of dnd5e that the imitation follows. */
export const defaultImitation = Number(process.env.DND5E_IMITATION || 5);

export const MIDI_FOLDER = new URL("../midi/", import.meta.url);

/** The settings with which the imitation of midi-qol is on in every world, or null. */
export const defaultMidi = process.env.MIDI_IMITATION ? {} : null;

/** A reason to skip a test that needs the real dnd5e, or false. */
export const realSkip = !realSystem && "it needs the real dnd5e";

function readPackage(folder, manifestName) {
  const base =
    folder instanceof URL ? new URL(folder.href.replace(/\/?$/, "/")) : pathToFileURL(path.resolve(folder) + "/");
  const read = (file) => readFileSync(new URL(file, base), "utf8");
  const manifest = JSON.parse(read(manifestName));
  return {
    base,
    manifest,
    scripts: (manifest.esmodules ?? []).map((file) => new URL(file, base)),
    translations: (manifest.languages ?? []).map(({ lang, path: file }) => ({ lang, json: read(file) })),
  };
}

export function readSystem(folder, imitation = defaultImitation) {
  if (!folder)
    return {
      manifest: manifestOf(imitation),
      scripts: [new URL("../imitation/system.mjs", import.meta.url)],
      translations: [],
    };
  const system = readPackage(folder, "system.json");
  const [before, after] = ["placeholders", "screens"].map((name) => new URL(`../real/${name}.mjs`, import.meta.url));
  return { ...system, scripts: [before, ...system.scripts, after], templates: templatesOf(system.base) };
}

/** A module is a folder, or a manifest alone for one that only has to be present. */
export function readModule(module) {
  if (typeof module === "string" || module instanceof URL)
    return { ...readPackage(module, "module.json"), active: true };
  return { manifest: module, scripts: [], translations: [], active: module.active ?? true };
}

/** The oldest generation of Foundry that both the stand-in and this system support. */
export const oldestCoreFor = ({ compatibility }) => Math.max(13, parseInt(compatibility?.minimum ?? 13));
export const oldestCore = oldestCoreFor(readSystem(realSystem).manifest);
