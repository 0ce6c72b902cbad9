/** Line drawings on a 24 by 24 grid. */

const PATHS = {
  die: "M12 2l9 5v10l-9 5-9-5V7zM12 7l5 9H7zM12 2v5M21 7l-9 0-9 0M3 7l4 9-4 1M21 7l-4 9 4 1M7 16l5 6 5-6",
  hat: "M2 20c5 2 15 2 20 0l-5-3-3-10 4-2-6-2-5 14zM7 17c3 1 7 1 10 0",
  scroll: "M8 21h11a2 2 0 002-2v-2H10v2a2 2 0 11-4 0V5a2 2 0 10-4 0v3h4M4 3h12a2 2 0 012 2v12M10 8h5M10 12h5",
  hourglass: "M6 2h12M6 22h12M7 2v4l5 6-5 6v4M17 2v4l-5 6 5 6v4M10 19h4",
  book: "M12 6c-2-2-6-2-10-2v15c4 0 8 0 10 2 2-2 6-2 10-2V4c-4 0-8 0-10 2zM12 6v15",
  quill: "M3 21L15 9M6 18C5 9 12 3 21 3c0 9-5 15-15 15zM11 13h7",
  chest: "M3 20V9a5 5 0 015-5h8a5 5 0 015 5v11zM3 12h7M14 12h7M10 10h4v5h-4z",
  key: "M11 13l10-10M17 7l3 3M14 10l2 2M12 16.5a4.5 4.5 0 11-9 0 4.5 4.5 0 019 0z",
  wand: "M3 21L15 9M17 2v4M17 10v3M22 7h-3M13 7h-3M20.5 3.5L19 5M20.5 10.5L19 9M13.5 3.5L15 5",
  scales: "M12 3v18M7 21h10M4 7h16M5 7l-3 8c2 2 4 2 6 0zM19 7l-3 8c2 2 4 2 6 0z",
};
const RING = "M12 1a11 11 0 100 22 11 11 0 000-22z";

/** @typedef {keyof typeof PATHS} IconName */

/**
 * @param {string} tag
 * @param {Record<string, string | number | boolean>} attrs
 * @param {Array<Node | string>} children
 */
export function svg(tag, attrs, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attrs)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/** @type {(d: string, name?: string) => SVGElement} */
const drawing = (d, name = "lw-icon") =>
  svg("svg", { viewBox: "0 0 24 24", class: name, "aria-hidden": true }, svg("path", { d }));

/** @param {IconName} name */
export function icon(name) {
  return drawing(PATHS[name]);
}

/** For each star: its number of points, and how many points each line moves on by. */
const STARS = [
  [7, 3],
  [3, 1],
  [8, 3],
  [4, 1],
  [9, 4],
  [7, 2],
  [12, 5],
];

/**
 * A star in a ring, so that any system has an emblem without shipping one.
 * @param {number} index
 */
export function sigil(index) {
  const [points, step] = STARS[index % STARS.length];
  const corners = Array.from({ length: points }, (_, corner) => {
    const angle = (2 * Math.PI * corner * step) / points;
    return `${(12 + 11 * Math.sin(angle)).toFixed(2)} ${(12 - 11 * Math.cos(angle)).toFixed(2)}`;
  });
  const eye = step === 1 ? "M12 9l3 3-3 3-3-3z" : "";
  return drawing(`${RING}M${corners.join("L")}z${eye}`, "lw-icon lw-sigil");
}
