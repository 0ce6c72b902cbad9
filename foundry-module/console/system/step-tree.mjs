/** Changes to a list of steps, some of which hold lists of their own. Each gives a new list. */

/** @typedef {{do: string} & Record<string, any>} Step */
/** @typedef {Array<string | number>} Path Indexes and keys by turns: a step's ends in an index, and a list's does not. */
/** @typedef {(step: Step) => string[]} ListsOf The keys under which a step holds others. */

/** @type {(steps: Step[], path: Path) => any} */
export const at = (steps, path) => path.reduce((/** @type {any} */ node, key) => node[key] ?? [], steps);

/** @type {(steps: Step[], list: Path, change: (list: Step[]) => Step[]) => Step[]} */
function withList(steps, [index, key, ...rest], change) {
  if (index === undefined) return change(steps);
  const step = { ...steps[Number(index)] };
  step[key] = withList(step[key] ?? [], rest, change);
  if (!step[key].length) delete step[key];
  return steps.with(Number(index), step);
}

/** @type {(steps: Step[], path: Path, removed: number, ...added: Step[]) => Step[]} */
export const spliced = (steps, path, removed, ...added) =>
  withList(steps, path.slice(0, -1), (list) => list.toSpliced(Number(path.at(-1)), removed, ...added));

/**
 * Where a step would be after each kind of move, if it can make it. Up and down pass over a step that holds others, and
 * lead out at the ends of an inner list.
 * @type {(steps: Step[], path: Path, listsOf: ListsOf) => Record<"up" | "down" | "in" | "out", Path | undefined>}
 */
export function destinations(steps, path, listsOf) {
  const [list, index] = [path.slice(0, -1), Number(path.at(-1))];
  const siblings = at(steps, list);
  const endOf = (/** @type {Path} */ other) => [...other, at(steps, other).length];
  const holder = list.slice(0, -1);
  const lists = holder.length ? listsOf(at(steps, holder)) : [];
  const [earlier, later] = [-1, 1].map((by) => lists[lists.indexOf(String(list.at(-1))) + by]);
  const beside = (/** @type {number} */ by) =>
    holder.length ? [...holder.slice(0, -1), Number(holder.at(-1)) + by] : undefined;
  const [inner] = index ? listsOf(siblings[index - 1]) : [];
  return {
    up: index ? [...list, index - 1] : earlier ? endOf([...holder, earlier]) : beside(0),
    down: index < siblings.length - 1 ? [...list, index + 1] : later ? [...holder, later, 0] : beside(1),
    in: inner ? endOf([...list, index - 1, inner]) : undefined,
    out: beside(1),
  };
}

/** @type {(steps: Step[], from: Path, to: Path) => Step[]} */
export const moved = (steps, from, to) => spliced(spliced(steps, from, 1), to, 0, at(steps, from));
