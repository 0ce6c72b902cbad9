/** A name for this browser, by which a GM can tell it from the others that are paired. */

import { t } from "../views/text.mjs";

export function deviceName() {
  const first = (/** @type {string[]} */ names) => names.find((name) => navigator.userAgent.includes(name));
  const browser = first(["Firefox", "Edg", "Chrome", "Safari"])?.replace("Edg", "Edge") ?? t("a browser");
  const system = first(["Android", "iPhone", "iPad", "Windows", "Mac", "Linux"]);
  return system ? t("{browser} on {system}", { browser, system }) : browser;
}
