/** One process's share of the tables: plays each in stretches, and audits it after every one. */

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { caster, createWorld } from "../module/standin/index.mjs";
import { Table } from "../module/table.mjs";
import { Audit } from "./audit.mjs";
import { Mishaps } from "./mishaps.mjs";
import { Moves } from "./moves.mjs";
import { ledgerReader } from "./processes.mjs";
import { Random } from "./random.mjs";
import { Witness } from "./witness.mjs";

const SYSTEMS = ["veylantia", "londolon", "candlebre", "mana-check", "river-and-rain"];
const SPELLS = [
  ["Light", "Magic Missile", "Shield", "Mage Armor", "Misty Step"],
  ["Fireball", "Haste", "Cone of Cold", "Moonbeam"],
];
const SECOND_CLASSES = ["sorcerer", "warlock", "cleric", "paladin"];
const MOVES_PER_STRETCH = { first: 30, most: 200 };
const MESSAGES_KEPT = 6;
const SETTLE_MS = 90_000;

const [{ tables, data, port, seed, module }] = await once(process, "message");
const readLedger = ledgerReader(data);
let stopping = false;
process.on("message", (message) => (stopping ||= message === "stop"));
process.on("disconnect", () => process.exit(1));

async function seat({ index, code }) {
  const system = SYSTEMS[index % SYSTEMS.length];
  const random = new Random(`${seed}/${index}`);
  const world = createWorld({
    renderChat: false,
    quickFlags: true,
    generation: index % 2 ? 14 : 13,
    ...(module && { modules: [pathToFileURL(`${module}/`)] }),
  });
  const table = new Table({ page: `http://127.0.0.1:${port}/` }, world);
  const witness = new Witness(world);
  const mishaps = new Mishaps(table, witness, new Random(`${seed}/${index}/mishaps`));

  const second = SECOND_CLASSES[Math.floor(index / SYSTEMS.length) % SECOND_CLASSES.length];
  const party = [
    { player: "Ann", name: "Mira", class: "wizard" },
    { player: "Bob", name: "Tam", class: second },
  ];
  for (const { player, ...who } of party) {
    const spells = SPELLS.map((list) => random.pick(list));
    await world.addActor(caster({ ...who, spells, level: random.between(5, 9) }), { owners: [player] });
  }
  table.gm = await mishaps.join("GM", { gm: true });
  await table.setUp(table.gm, { system, code });
  const invitation = await table.request({ type: "invite" });
  const id = (await table.session()).connection.welcome.table;
  await table.setUp(await mishaps.join("Co-GM", { gm: true }), { code: invitation.code });
  const seats = [];
  for (const { player, name } of party) seats.push({ client: await mishaps.join(player), name });

  const fault = (kind, text) => process.send({ fault: kind, text: `table ${index} (${system}): ${text}` });
  const [moves, audit] = [new Moves(table, seats, witness, random), new Audit(witness, seats[0].client, fault)];
  return { id, table, world, witness, mishaps, moves, audit, random, fault };
}

/** The rest of the ledger, at a moment when all of it is confirmed and nothing is queued or under way. */
async function settled({ id, table, world, witness, audit, fault }) {
  const isStale = () => table.api().status() === "stale";
  for (const deadline = Date.now() + SETTLE_MS; ; await sleep(100)) {
    await world.settle();
    const [before, late] = [witness.activity, Date.now() > deadline || isStale()];
    if (witness.hasQueues && !late) continue;
    const ledger = await readLedger(id, audit.head + 1);
    await world.settle();
    if (ledger.confirmed === ledger.head && witness.activity === before && !witness.hasQueues) return ledger;
    if (!late) continue;
    fault("diverged", `It did not settle: ${ledger.confirmed} of ${ledger.head} rulings are confirmed.`);
    stopping = true;
    return ledger;
  }
}

async function play(table) {
  const { world, witness, mishaps, moves, audit } = table;
  let length = MOVES_PER_STRETCH.first;
  do {
    mishaps.begin();
    for (let left = length; left && !stopping; left--) {
      mishaps.strike();
      await moves.makeOne();
    }
    length = Math.min(Math.round(length * 1.3), MOVES_PER_STRETCH.most);
    await mishaps.end();
    const ledger = await settled(table);
    audit.check(ledger);
    process.send({ rulings: ledger.rulings.length, counts: witness.takeCounts() });

    // As a GM would clear the chat log.
    const entries = world.database
      .all("ChatMessage")
      .map(({ _id }) => _id)
      .slice(0, -MESSAGES_KEPT);
    if (entries.length) world.database.write({ action: "delete", documentName: "ChatMessage", entries });
    await world.settle();
  } while (!stopping);
  await world.close();
}

const seated = [];
for (const table of tables) seated.push(await seat(table));
process.send("ready");
await once(process, "message");
await Promise.all(seated.map(play));
process.send("done", () => process.exit(0));
