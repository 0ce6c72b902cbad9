"""Fill a data folder with paired tables, and describe their casters in its workload.json.

Usage: prepare.py FOLDER TABLES CASTERS RULINGS [CASTERS RULINGS of one more table, whose sheets have 300 spells]
"""

import asyncio
import random
import sys
from collections.abc import Awaitable
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from leywarden import pairing, practice
from leywarden.ledger import queries
from leywarden.ledger.database import Handle
from leywarden.ledger.records import TableSnapshot
from leywarden.ledger.sections import Bodies
from leywarden.ledger.store import Ledger
from leywarden.ledger.writer import RulingRow
from leywarden.protocol.requests import Configure, Confirm, Pair, Submit, User
from leywarden.table import configuring, submitting
from leywarden.table.table import Table
from leywarden_rules import srd, systems
from leywarden_rules.commands import Adjust, Cast, Command, Enrol, Rest
from leywarden_rules.sheet import KnownSpell, Sheet

GM = User("gm", "GM", gm=True)
CASTS_PER_REST = 20
MOST_PLAYED = 100_000  # a longer ledger repeats LAP rulings under new numbers, since playing a million takes minutes
LAP = 20_000
_, _WIZARD = next(practice.party())
_SPELLS = "fireball magic-missile fire-bolt invisibility shield acid-arrow mage-armor"


class HastyLedger(Ledger):
    """Does not wait for each commit, so that it fills quickly."""

    def append(self, row: RulingRow, sections: Bodies) -> Awaitable[None]:
        stored = super().append(row, sections)
        _, number, _, root, _, _, body, _ = row
        # Amendments and rests end open questions, which the table then reads back.
        if number % 100 == 0 or root or b'"kind":"rest"' in body:
            return stored
        done = asyncio.get_running_loop().create_future()
        done.set_result(None)
        return done


def wizard(number: int) -> Sheet:
    """With enough points to cast until the next rest, since a refusal is not a cast."""
    return replace(_WIZARD, name=f"Wizard {number}", extra_points=60)


def casts() -> list[Cast]:
    catalogue = srd.spells("2014")
    # As the module sends them: the server adds the rest from its catalogue.
    spells = (replace(catalogue[name], lists=(), scalable=False, repeats=False) for name in _SPELLS.split())
    item = "Actor.0123456789abcdef.Item.0123456789abcdef"
    return [Cast(spell, {"burnout": True}, item=item, activity="dnd5eactivity000") for spell in spells]


def repeat(db: Handle, table: int, memory: TableSnapshot, rulings: int) -> None:
    lap = list(queries.backwards(db, table, memory.head, ""))[::-1]
    shifts = range(len(lap), rulings, len(lap))
    for shift in shifts:
        for record in lap:
            numbers = {
                name: n + shift for name in ("number", "root", "position", "rules") if (n := getattr(record, name))
            }
            parts = tuple(replace(part, previous=part.previous and part.previous + shift) for part in record.parts)
            ids = {"id": f"{shift:09}{record.id}", "key": f"{shift:09}{record.key}"}
            queries.add_row(db, queries.row(table, replace(record, parts=parts, **numbers, **ids), vouched=True), {})
    shift = shifts[-1]
    head, last = memory.head + shift, {actor: number + shift for actor, number in memory.last.items()}
    queries.add_snapshot(db, table, replace(memory, head=head, confirmed=head, rules=memory.rules + shift, last=last))
    queries.confirm(db, table, head, ())


async def fill(ledger: Ledger, index: int, casters: int, rulings: int, *, crowd: bool = False) -> dict[str, Any]:
    code = await ledger.write(pairing.new_code, None)
    paired = await pairing.Pairing(ledger).pair(Pair("pair", code, "benchmark", f"Table {index}"), "")
    dice = random.Random(index)
    table = await Table.load(ledger, (await ledger.read(queries.tables))[-1], lambda size: dice.randint(1, size))
    memory = table.memory
    await configuring.configure(table, Configure("system", GM, system=systems.SHIPPED[0]))
    sheets = {f"Actor.{number:016}": wizard(number) for number in range(casters)}
    if crowd:
        others = (KnownSpell(each.id, each.name, each.level) for each in srd.spells("2014").values())
        spells = (*_WIZARD.spells, *others)[:300]
        sheets = {actor: replace(sheet, spells=spells) for actor, sheet in sheets.items()}

    async def submit(actor: str, command: Command) -> None:
        sheet = replace(sheets[actor], applied=memory.last.get(actor, 0))
        request = Submit(f"{memory.head:012}-filled", GM, actor, command, sheet, confirmed=memory.head)
        await submitting.submit(table, request, has_lease=True)

    for actor, system in zip(sheets, islice(cycle(systems.SHIPPED), index, None), strict=False):
        await submit(actor, Enrol(system))
    day = [*islice(cycle(casts()), CASTS_PER_REST), Rest("long")]
    for command, actor in ((command, actor) for command in cycle(day) for actor in sheets):
        if memory.head >= (rulings if rulings <= MOST_PLAYED else LAP):
            break
        await submit(actor, command)
        # The GM cures lasting marks, or these casters would gather a thousand lifetimes' worth.
        if isinstance(command, Rest) and (marks := memory.casters[actor].state.entries):
            await submit(actor, Adjust(end=tuple(mark.id for mark in marks)))
    # A question left open would lapse during the benchmark, in a ruling that its players do not expect.
    for actor in sheets if memory.waiting else ():
        await submit(actor, Rest("long"))
    await table.confirm(Confirm(memory.head))
    if rulings > MOST_PLAYED:
        await ledger.write(repeat, table.info.key, memory, rulings)
    return {"token": paired.token, "sheets": {actor: wizard(number) for number, actor in enumerate(sheets)}}


async def main(folder: Path, tables: int, casters: int, rulings: int, *last: int) -> None:
    ledger = HastyLedger(folder)
    filled = [await fill(ledger, index, casters, rulings) for index in range(tables)]
    if last:
        filled.append(await fill(ledger, tables, *last, crowd=True))
    ledger.close()
    workload = {"tables": filled, "casts": casts(), "castsPerRest": CASTS_PER_REST}
    (folder / "workload.json").write_bytes(msgspec.json.encode(workload))


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), *map(int, sys.argv[2:])))
