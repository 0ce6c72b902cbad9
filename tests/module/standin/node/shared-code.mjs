// Node 20 never frees a context whose ES modules import one another, and compiles them anew for each. So a run that
// opens thousands of tabs turns each module into a script, which all tabs share. That takes Prettier's layout, named
// exports that never change, and no import circle or top-level await.
import { readFileSync } from "node:fs";
import vm from "node:vm";

const IMPORT = /^import (?:\* as (\w+)|(\{[^}]*\})) from ("[^"]+");/gm;
const EXPORT = /^export ((?:async )?function\*? |class |const )(\w+|\{[^}]*\}|\[[^\]]*\])/gm;
const scripts = new Map();

function compile(url) {
  const names = [];
  const body = readFileSync(new URL(url), "utf8")
    .replace(IMPORT, (_, all, some, path) => `const ${all ?? some.replaceAll(" as ", ": ")} = $import(${path});`)
    .replace(EXPORT, (_, kind, name) => (names.push(...name.match(/\w+/g)), kind + name))
    .replace(/^export \{\};/m, "")
    .replaceAll("await import(", "await $import(")
    .replaceAll("import.meta.url", JSON.stringify(url));
  return new vm.Script(`($import) => { "use strict"; ${body}\nreturn { ${names} }; }`, { filename: url });
}

/** The exports of a context's own copy of the module at a file URL. `loaded` holds those that it has already run. */
export function importShared(url, context, loaded) {
  if (!scripts.has(url)) scripts.set(url, compile(url));
  if (!loaded.has(url)) {
    const run = scripts.get(url).runInContext(context);
    loaded.set(
      url,
      run((path) => importShared(new URL(path, url).href, context, loaded)),
    );
  }
  return loaded.get(url);
}
