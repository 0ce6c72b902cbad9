// Compiles a system's templates when they are first drawn, once for all the tabs of a process.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import vm from "node:vm";

const require = createRequire(import.meta.url);
const compiled = new Map();

/** @param base The URL of the system's folder. */
export function templatesOf(base) {
  const handlebars = require("handlebars");
  return {
    createHandlebars() {
      const environment = handlebars.create();
      // Handlebars calls only those partials that are functions of its own realm.
      environment.registerPartial = (name, draw) => (environment.partials[name] = (...args) => draw(...args));
      return environment;
    },
    compile(environment, path) {
      const { href } = new URL(path.replace("systems/dnd5e/", ""), base);
      if (!compiled.has(href)) {
        const code = handlebars.precompile(readFileSync(new URL(href), "utf8"), { preventIndent: true });
        compiled.set(href, vm.runInThisContext(`(${code})`, href));
      }
      return environment.template(compiled.get(href));
    },
  };
}
