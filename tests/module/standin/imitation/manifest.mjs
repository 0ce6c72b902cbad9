const types = (names) => Object.fromEntries(names.split(" ").map((name) => [name, {}]));

export const MANIFEST = {
  id: "dnd5e",
  title: "An imitation of dnd5e",
  version: "5.3.3",
  documentTypes: {
    ActiveEffect: types("enchantment"),
    Actor: types("character npc group vehicle encounter"),
    ChatMessage: types("request rest usage attack damage healing"),
    Item: types("weapon equipment consumable tool loot race background class subclass spell feat container"),
  },
};
