/** dnd5e's own transformation, with its Polymorph preset: the creature's hit points come as temporary ones. */

import { MODULE } from "../core/ids.mjs";
import { bodyOf, isTransformed } from "./bodies.mjs";
import { edition } from "./bonuses.mjs";

const SRD_PACKS = { 2014: "dnd5e.monsters", 2024: "dnd5e.actors24" };
const PREFIX = `${MODULE}:`;

/**
 * The edition's own compendium comes first, so that a character in the story who shares the name is not used.
 * @param {string} name
 * @returns {Promise<Actor | undefined>}
 */
export async function findCreature(name) {
  // Translation modules keep the English name in `originalName`.
  const matches = (/** @type {any} */ each) =>
    each.type === "npc" && [each.name, each.originalName].some((known) => known?.toLowerCase() === name.toLowerCase());
  const fromPack = (/** @type {any} */ pack) => {
    const entry = pack?.documentName === "Actor" && pack.index.find(matches);
    return entry ? pack.getDocument(entry._id) : undefined;
  };
  return (
    fromPack(game.packs.get(SRD_PACKS[edition()])) ??
    game.actors.find(matches) ??
    fromPack(game.packs.find((/** @type {any} */ pack) => pack.documentName === "Actor" && pack.index.some(matches)))
  );
}

/**
 * @param {Actor} actor
 * @returns {string | undefined} The name that `transform` was given, while the actor is in that shape.
 */
export function shapeName(actor) {
  const body = bodyOf(actor);
  const options = isTransformed(body) ? (body.flags.dnd5e.transformOptions?.other ?? []) : [];
  return options.find((/** @type {string} */ option) => option.startsWith(PREFIX))?.slice(PREFIX.length);
}

/** @param {Actor} actor */
export function isShapeSpent(actor) {
  return !bodyOf(actor).system.attributes.hp.temp;
}

/**
 * @param {Actor} actor In its own shape.
 * @param {Actor} creature
 * @param {string} name dnd5e stores it in the same write that makes the shape.
 */
export async function transform(actor, creature, name) {
  const { settings } = CONFIG.DND5E.transformation.presets.polymorph;
  const chosen = new dnd5e.dataModels.settings.TransformationSetting({
    ...settings,
    // The 2014 preset swaps the hit points, and then loses the damage that should carry over when the shape ends.
    keep: [...new Set([...settings.keep, "hp"])],
    tempFormula: "@source.attributes.hp.max",
    other: [PREFIX + name],
  });
  await actor.transformInto(creature, chosen);
  const body = bodyOf(actor);
  if (body === actor) return;
  // dnd5e changes only the tokens on the scene that the GM is looking at, which need not be the players' scene.
  const { width, height, texture } = body.prototypeToken;
  for (const token of linkedTokens(actor).filter(({ parent }) => parent.active)) {
    const before = { width: token.width, height: token.height, texture: { src: token.texture.src } };
    const look = { width, height, "texture.src": texture.src };
    await token.update({ actorId: body.id, ...look, "flags.dnd5e.previousTokenData": before });
  }
}

/**
 * @param {Actor} actor
 * @returns {Promise<Actor>} The actor in its own shape. For an unlinked token that is a new document.
 */
export async function revert(actor) {
  const body = bodyOf(actor);
  // dnd5e deletes the shape, which would leave its tokens on every other scene without an actor.
  const elsewhere = body.isToken ? [] : linkedTokens(body).filter(({ parent }) => parent !== canvas.scene);
  for (const token of elsewhere) {
    await token.update({ ...token.flags.dnd5e?.previousTokenData, actorId: actor.id });
    await token.unsetFlag("dnd5e", "previousTokenData");
  }
  const reverted = await body.revertOriginalForm();
  return body.isToken ? reverted.actor : actor;
}

/**
 * @param {Actor} actor
 * @returns {Token[]} On every scene.
 */
function linkedTokens(actor) {
  const isIts = (/** @type {Token} */ token) => token.actorLink && token.actorId === actor.id;
  return game.scenes.contents.flatMap((/** @type {any} */ scene) => scene.tokens.filter(isIts));
}

/** dnd5e copies a shape's hit points back when it ends, which would undo a long rest taken on the original's sheet. */
export function shareLongRests() {
  Hooks.on("dnd5e.preRestCompleted", (actor, result) => {
    const body = bodyOf(actor);
    if (body === actor || !shapeName(actor) || result.type !== "long") return;
    body.update({ "system.attributes.hp.value": body.system.attributes.hp.effectiveMax });
  });
}
