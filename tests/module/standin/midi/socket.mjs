// Calls into another user's browser. Arguments and results travel as JSON, unless that user is this one.
const CHANNEL = "module.midi-qol";
const waiting = new Map();

export const handlers = {};

export function runAs(user, name, data) {
  if (user.isSelf) return handlers[name](data);
  const id = foundry.utils.randomID();
  game.socket.emit(CHANNEL, { id, name, data }, { recipients: [user.id] });
  return new Promise((resolve) => waiting.set(id, resolve));
}

export function playerFor(actor) {
  const owner = game.users.players.find((user) => user.active && actor.testUserPermission(user, "OWNER"));
  return owner ?? game.users.activeGM;
}

export function listen() {
  game.socket.on(CHANNEL, async ({ id, name, data }, sender) => {
    if (!name) return waiting.get(id)(data);
    game.socket.emit(CHANNEL, { id, data: await handlers[name](data) }, { recipients: [sender] });
  });
}

/** midi-qol waits for each listener of its own hooks. */
export async function callHooks(name, ...args) {
  for (const { fn } of [...(Hooks.events[`midi-qol.${name}`] ?? [])]) if ((await fn(...args)) === false) return false;
  return true;
}
