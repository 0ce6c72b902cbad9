// A released dnd5e has its stylesheet, and a checkout of its source has only the LESS from which that is built.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";

const compiled = new Map();

async function compile(source) {
  const { default: less } = await import("less");
  return (await less.render(await readFile(source, "utf8"), { filename: fileURLToPath(source) })).css;
}

/** A promise of the stylesheet at this file URL, if that has to be built. */
export function compiledStyles(file) {
  if (!file.pathname.endsWith("/dnd5e.css") || existsSync(file)) return undefined;
  if (!compiled.has(file.href)) compiled.set(file.href, compile(new URL("less/dnd5e.less", file)));
  return compiled.get(file.href);
}
