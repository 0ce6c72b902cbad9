const types = (names) => Object.fromEntries(names.split(" ").map((name) => [name, {}]));

/** `major` is 5 or 6. */
export const manifestOf = (major) => ({
  id: "dnd5e",
  title: "An imitation of dnd5e",
  version: { 5: "5.3.3", 6: "6.0.6" }[major],
  compatibility: { minimum: { 5: "13.347", 6: "14.367" }[major] },
  documentTypes: {
    ActiveEffect: types("enchantment"),
    Actor: types("character npc group vehicle encounter"),
    ChatMessage: types(`request rest usage${major === 6 ? " attack damage healing check save" : ""}`),
    Item: types("weapon equipment consumable tool loot race background class subclass spell feat container"),
  },
});
