/** An ESLint rule for the direction of imports. It reads JSDoc's type imports too, which ESLint's own rules skip. */

import { existsSync, readFileSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";

const IMPORT = /\b(?:from|import)\s*\(?\s*"(\.[^"]+\.mjs)"/g;

/** @type {(file: string, text: string) => Array<{target: string, index: number}>} */
function importsOf(file, text) {
  return [...text.matchAll(IMPORT)].map(({ 1: path, index }) => ({ target: resolve(dirname(file), path), index }));
}

/** @type {(file: string, goal: string, seen: Set<string>) => string[] | undefined} The imports that lead to `goal`. */
function pathTo(file, goal, seen) {
  if (file === goal) return [file];
  if (seen.has(file) || !existsSync(file)) return undefined;
  seen.add(file);
  for (const { target } of importsOf(file, readFileSync(file, "utf8"))) {
    const rest = pathTo(target, goal, seen);
    if (rest) return [file, ...rest];
  }
}

/**
 * @param {string} root
 * @param {Record<string, string[]>} allowed For each folder in `root`, the others that it may import. The files
 *   directly in `root` may import any folder.
 * @returns {import("eslint").Rule.RuleModule}
 */
export function oneWayImports(root, allowed) {
  const nameOf = (/** @type {string} */ file) => relative(root, file).replaceAll(sep, "/");
  const folderOf = (/** @type {string} */ file) => /^([^/]+)\//.exec(nameOf(file))?.[1] ?? "";
  return {
    create: ({ filename, sourceCode, report }) => ({
      Program() {
        const [from, seen] = [folderOf(filename), new Set()];
        for (const { target, index } of importsOf(filename, sourceCode.text)) {
          const [to, loc] = [folderOf(target), sourceCode.getLocFromIndex(index)];
          if (from && to !== from && !allowed[from]?.includes(to)) {
            report({ loc, message: `${from}/ may not import ${nameOf(target)}. See the layers in eslint.config.mjs.` });
          }
          const circle = pathTo(target, filename, seen)?.map(nameOf);
          if (circle) report({ loc, message: `Circular import: ${[nameOf(filename), ...circle].join(" > ")}` });
        }
      },
    }),
  };
}
