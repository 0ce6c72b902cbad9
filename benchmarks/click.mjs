/** From a player's click on a spell to dnd5e's card in their chat, with the module on and off. */

import { setTimeout as sleep } from "node:timers/promises";
import { CHANNEL } from "../foundry-module/core/ids.mjs";
import {
  caster,
  createWorld,
  npcCaster,
  realSystem,
  srdHeroes,
  srdSkip,
  sword,
} from "../tests/module/standin/index.mjs";
import { Table } from "../tests/module/table.mjs";
import { Server } from "../tests/support/server.mjs";
import { median, timed } from "./players.mjs";

// Veylantia shows no dialog for these, however often they are cast.
const [SPELL, CANTRIP] = ["Shield", "Fire Bolt"];
const PLENTY = 99;
const WARM_UP = 10;
const CASES = [
  { name: "level 1", level: 1 },
  { name: "level 17", level: 17 },
  { name: "level 17, a cantrip", level: 17, spell: CANTRIP },
  { name: "level 17, 500 actors", level: 17, actors: 500, messages: 5000 },
];

export const content = `${realSystem ? "real" : "imitated"} dnd5e, ${srdSkip ? "made-up" : "real"} wizards`;

/** dnd5e's own pregenerated wizard, or else a made-up one with as many spells and items. */
function wizard(level) {
  const isIt = ({ items }) => items.some((item) => item.name === "Wizard" && item.system.levels === level);
  const many = (count, make) => Array.from({ length: count }, (_, nth) => make(nth));
  const spells = [SPELL, CANTRIP, ...many(4 + 4 * level, (nth) => `Spell ${nth}`)];
  const items = many(25 + 1.5 * level, () => ({ ...sword(), _id: undefined }));
  const data = srdSkip ? caster({ level, spells, items }) : srdHeroes().find(isIt);
  data.items.find(({ name }) => name === SPELL).system.prepared = 1;
  data.system.spells.spell1 = { value: PLENTY, override: PLENTY };
  return { ...data, name: "Wizard" };
}

async function populate(world, { level, actors = 1, messages = 0 }) {
  await world.addActor(wizard(level), { owners: ["Ann"] });
  for (let nth = 1; nth < actors; nth++) await world.addActor(npcCaster({ name: `Guard ${nth}`, spells: [] }));
  // Foundry draws only the end of a long log. The stand-in draws all that a user may see, so these are another's.
  const author = world.user("Bob");
  for (let nth = 0; nth < messages; nth++) {
    const casting = JSON.stringify({ id: `old-${nth}`, item: "Actor.bob.Item.light", level: 0, time: 0, at: 0 });
    await world.add("ChatMessage", { author, whisper: [author], flags: { leywarden: { casting } } });
  }
}

/** Lists the requests that a tab sends over Foundry's socket or its own websockets. */
function watchRequests(client) {
  const sent = [];
  const { socket } = client.game;
  const emit = socket.emit.bind(socket);
  socket.emit = (channel, message, ...rest) => {
    if (channel === CHANNEL && message.ticket && message.request) sent.push(message);
    return emit(channel, message, ...rest);
  };
  for (const { raw } of client.sockets) {
    const send = raw.send.bind(raw);
    raw.send = (text) => (sent.push(text), send(text));
  }
  // A confirmation has no id, and nobody waits for it.
  return () => sent.splice(0).filter((message) => typeof message !== "string" || JSON.parse(message).id).length;
}

async function seat(setting, server) {
  const table = new Table(server, createWorld(server ? {} : { modules: [] }));
  await populate(table.world, setting);
  table.gm = await table.join("GM", { gm: true });
  if (server) await table.setUp(table.gm, { system: "veylantia", code: await server.pairingCode() });
  if (server) await table.houseRules({ veylantia: { pool_size: String(PLENTY) } });
  const ann = await table.join("Ann");
  const item = ann.actor("Wizard").items.getName(setting.spell ?? SPELL);
  const counters = [ann, table.gm].map(watchRequests);

  async function click() {
    for (const count of counters) count();
    const cpu = process.cpuUsage();
    const ms = await timed(async () => {
      // With the module off, dnd5e would ask for a slot.
      const used = await item.use({ subsequentActions: false }, server ? {} : { configure: false });
      if (!used?.message) throw new Error(`${item.name} did not go off: ${JSON.stringify(ann.notifications)}`);
      while (!ann.card(used.message.id)) await table.world.settle();
    });
    const { user, system } = process.cpuUsage(cpu);
    const trips = Math.max(...counters.map((count) => count()));
    // A player's next click finds the GM's browser at rest.
    await (server ? table.quiet() : sleep(50));
    if (table.world.errors.length) throw table.world.errors[0];
    return { ms, cpu: (user + system) / 1000, trips };
  }
  return { click, close: () => table.world.close() };
}

/** A row for each case, with medians of this many clicks. */
export async function clicks(samples, cases = CASES) {
  const server = await Server.start({ loadedDice: false });
  const rows = [];
  try {
    for (const setting of cases) {
      const seats = [await seat(setting, server), await seat(setting)];
      const [on, off] = [[], []];
      while (on.length < WARM_UP + samples)
        for (const [nth, list] of [on, off].entries()) list.push(await seats[nth].click());
      for (const each of seats) await each.close();
      const middle = (list, key) => Number(median(list.slice(WARM_UP).map((each) => each[key])).toFixed(1));
      rows.push({
        case: setting.name,
        ms: middle(on, "ms"),
        offMs: middle(off, "ms"),
        cpuMs: middle(on, "cpu"),
        offCpuMs: middle(off, "cpu"),
        roundTrips: middle(on, "trips"),
      });
    }
  } finally {
    await server.remove();
  }
  return rows;
}
