/** Finds a dnd5e that Foundry has installed on this computer. Run as a script, it prints that folder or nothing. */

import { existsSync, readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { isNewerVersion } from "../module/standin/core/utils.mjs";

const readJSON = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined);

export const versionIn = (folder) => readJSON(join(folder, "system.json"))?.version;

/** Where Foundry keeps its options and, unless those name another place, its data. */
function foundryFolders({ platform, home, env }) {
  const usual = {
    win32: env.LOCALAPPDATA ?? join(home, "AppData", "Local"),
    darwin: join(home, "Library", "Application Support"),
  };
  const parent = usual[platform] ?? env.XDG_DATA_HOME ?? join(home, ".local", "share");
  // The last two are what guides to hosting Foundry under Node suggest.
  return [join(parent, "FoundryVTT"), ...["FoundryVTT", "foundrydata", "foundryuserdata"].map((n) => join(home, n))];
}

/** Each installed dnd5e as `{folder, version, isSupported}`, the likeliest first. */
export function installedSystems({ platform = process.platform, home = homedir(), env = process.env } = {}) {
  const manifest = readJSON(new URL("../../foundry-module/module.json", import.meta.url));
  const { minimum, maximum } = manifest.relationships.systems[0].compatibility;
  return foundryFolders({ platform, home, env })
    .map((folder) => readJSON(join(folder, "Config", "options.json"))?.dataPath ?? folder)
    .map((data) => join(data, "Data", "systems", "dnd5e"))
    .filter(versionIn)
    .map((folder) => {
      const version = versionIn(folder);
      return { folder, version, isSupported: !isNewerVersion(minimum, version) && !isNewerVersion(version, maximum) };
    });
}

if (realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  console.log(installedSystems().find(({ isSupported }) => isSupported)?.folder ?? "");
}
