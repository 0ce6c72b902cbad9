/** One process's share of the tables: plays each in stretches, and audits it after every one. */

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { createWorld } from "../module/standin/index.mjs";
import { Table } from "../module/table.mjs";
import { Audit } from "./audit.mjs";
import { Mishaps } from "./mishaps.mjs";
import { Moves } from "./moves.mjs";
import { Secrets } from "./oracle/secrets.mjs";
import { addParty } from "./party.mjs";
import { ledgerReader } from "./processes.mjs";
import { Random } from "./random.mjs";
import { Witness } from "./witness.mjs";

const SYSTEMS = ["veylantia", "londolon", "candlebre", "mana-check", "river-and-rain"];
const ROUNDS_PER_STRETCH = { first: 20, most: 150 };
const WORLDS_RESTORED = 0.25;
const SETTLE_MS = 90_000;
/** Longer than the other browsers leave the repair of a crossed write to its sender. */
const REPAIR_MS = 1000;

const [{ tables, data, port, seed, module, rough }] = await once(process, "message");
const readLedger = ledgerReader(data);
let [stopping, pausing] = [false, false];
process.on("message", (message) => {
  stopping ||= message === "stop";
  pausing ||= message === "pause";
});
process.on("disconnect", () => process.exit(1));

async function seat({ index, code }) {
  const system = SYSTEMS[index % SYSTEMS.length];
  const random = new Random(`${seed}/${index}`);
  const world = createWorld({
    renderChat: false,
    quickFlags: true,
    sharedCode: !process.env.DND5E_SYSTEM,
    generation: index % 2 ? 14 : 13,
    ...(module && { modules: [pathToFileURL(`${module}/`)] }),
  });
  const table = new Table({ page: `http://127.0.0.1:${port}/` }, world);
  const witness = new Witness(world);
  const fault = (kind, text) => process.send({ fault: kind, text: `table ${index} (${system}): ${text}` });
  const secrets = new Secrets(world.database, fault, (name) => witness.count(name));
  const mishaps = new Mishaps({ table, witness, secrets, rough, random: new Random(`${seed}/${index}/mishaps`) });

  const { party, token } = await addParty(world, random, Math.floor(index / SYSTEMS.length));
  table.gm = await mishaps.join("GM", { gm: true });
  await table.setUp(table.gm, { system, code });
  const invitation = await table.request({ type: "invite" });
  const id = (await table.session()).connection.welcome.table;
  await table.setUp(await mishaps.join("Co-GM", { gm: true }), { code: invitation.code });
  const seats = [];
  for (const { player, name } of party) seats.push({ client: await mishaps.join(player), name });

  const moves = new Moves({ table, seats, token, witness, mishaps, random, fault, rough });
  const audit = new Audit({ system, witness, secrets, viewer: seats[0].client, fault });
  return { id, table, world, witness, mishaps, moves, audit, random, fault, length: ROUNDS_PER_STRETCH.first };
}

/** The rest of the ledger, at a moment when all of it is confirmed and nothing is queued or under way. */
async function settled({ id, table, world, witness, audit, fault }) {
  const isStale = () => table.api().status() === "stale";
  for (const deadline = Date.now() + SETTLE_MS; ; await sleep(100)) {
    await world.settle();
    const [before, late] = [witness.activity, Date.now() > deadline || isStale()];
    const isTampered = witness.tampered.size && Date.now() < deadline - SETTLE_MS / 2;
    const awaitsRepair = isTampered || Date.now() - witness.crossedAt < REPAIR_MS;
    if ((witness.hasQueues || awaitsRepair) && !late) continue;
    const ledger = await readLedger(id, audit.head + 1, late);
    await world.settle();
    if (ledger.confirmed === ledger.head && witness.activity === before && !witness.hasQueues) return ledger;
    if (!late) continue;
    fault("diverged", `It did not settle: ${ledger.confirmed} of ${ledger.head} rulings are confirmed.`);
    stopping = true;
    return ledger;
  }
}

/** Plays until told to pause or stop, and leaves the table settled and audited. */
async function play(table) {
  const { world, witness, mishaps, moves, audit } = table;
  do {
    await moves.setScene();
    mishaps.begin();
    for (let left = table.length; left && !stopping && !pausing; left--) {
      mishaps.strike();
      await moves.playRound();
    }
    table.length = Math.min(Math.round(table.length * 1.3), ROUNDS_PER_STRETCH.most);
    await mishaps.end();
    const ledger = await settled(table);
    audit.check(ledger);
    process.send({ rulings: ledger.rulings.length, counts: witness.takeCounts() });

    await moves.clearChat();
    audit.noteCards();
    await world.settle();
  } while (!stopping && !pausing);
}

function backUp(table) {
  table.backup = { audit: table.audit.remember(), world: table.world.snapshot() };
}

/** The ledger has been restored. Some GMs restore their world too, and the others go on with the ledger. */
async function goBack({ table, world, witness, mishaps, audit, random, backup }) {
  const tabs = Object.values(table.users);
  audit.rewind(backup.audit);
  mishaps.forgetRequests();
  if (random.chance(WORLDS_RESTORED)) {
    witness.count("worlds restored");
    await world.restore(backup.world);
    audit.noteCards();
    for (const tab of tabs) await mishaps.reload(tab);
  }
  const gms = tabs.filter(({ game }) => game.user.isGM);
  for (const deadline = Date.now() + SETTLE_MS; Date.now() < deadline; await sleep(100)) {
    const buttons = gms.map(({ document }) => document.querySelector('.lw-window-ledger [data-action="adopt"]'));
    buttons.find((button) => button && !button.hasAttribute("aria-busy"))?.click();
    const holder = await table.gmWithLease();
    if (buttons.some(Boolean) || !holder) continue;
    // After a kill, the next lease has yet to compare the world with the ledger.
    const { lease } = await table.session(holder);
    await table.quiet();
    if (lease?.open && gms.every((gm) => table.api(gm).status() === "connected")) return;
  }
  throw new Error("A table did not get going again after a restore.");
}

const seated = [];
for (const table of tables) seated.push(await seat(table));
while (!stopping) {
  pausing = false;
  process.send("waiting");
  const [order] = await once(process, "message");
  if (order === "backed up") seated.forEach(backUp);
  if (order === "restored") await Promise.all(seated.map(goBack));
  await Promise.all(seated.map(play));
}
process.send("done", () => process.exit(0));
