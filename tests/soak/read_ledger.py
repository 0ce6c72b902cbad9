"""For each line `[table id, first number, at once]`, prints what the ledger file holds for that table from there on.

Unless it is wanted at once, the rulings are left out until Foundry has confirmed them all.
"""

import json
import sys
from pathlib import Path

import msgspec

from leywarden.ledger import database, queries
from leywarden.table import memory, viewing
from leywarden_rules.house_rules import HouseRules


def as_stored(db, table, first):
    """For the oracle, which takes nothing through the server's code."""
    since = "WHERE tbl = ? AND number >= ? ORDER BY number"
    applied = {}
    for number, actor, deltas in db.execute(f"SELECT number, actor, deltas FROM applied {since}", (table, first)):
        applied.setdefault(number, {})[actor] = msgspec.Raw(deltas)
    bodies = db.execute(f"SELECT body FROM rulings {since}", (table, first))
    records = [json.loads(body) for (body,) in bodies]

    def section(key):
        return msgspec.Raw(*db.execute("SELECT body FROM sections WHERE tbl = ? AND hash = ?", (table, key)).fetchone())

    for record in records:
        record.setdefault("key", record["id"])
        if key := record.pop("spell", ""):
            record["command"]["spell"] = section(key)
        for sheet in (each["sheet"] for part in record["parts"] for each in (part, part.get("correction")) if each):
            sheet |= {name: section(key) for name, key in sheet.pop("sections", {}).items()}
    return {"records": records, "applied": applied}


def stretch(db, table_id, first, at_once):
    table = next(each for each in queries.tables(db) if each.id == table_id)
    head = queries.head(db, table.key)
    if table.confirmed < head and not at_once:
        return {"head": head, "confirmed": table.confirmed}
    records = list(queries.since(db, table.key, first))
    latest = {part.actor: (record, part) for record in records for part in record.parts}
    loaded = memory.load(db, table.key)
    rules = HouseRules(loaded.document)
    return {
        "head": head,
        "confirmed": table.confirmed,
        **as_stored(db, table.key, first),
        "rulings": [
            {
                **msgspec.to_builtins(viewing.ruling(record)),
                "played": bool(record.position),
                "deltas": {part.actor: part.sent for part in record.parts},
            }
            for record in records
        ],
        # An amendment's panel is drawn for the table's time, which its record does not hold.
        "casters": {
            actor: [
                viewing.update(actor, part.after, rules, previous=record.number, time=time)
                for time in ({r.time for r in records} | {loaded.time} if record.amendment else [record.time])
            ]
            for actor, (record, part) in latest.items()
        },
    }


for line in sys.stdin:
    with database.reading(Path(sys.argv[1]) / database.FILE_NAME) as connection:
        print(msgspec.json.encode(stretch(connection, *json.loads(line))).decode(), flush=True)
