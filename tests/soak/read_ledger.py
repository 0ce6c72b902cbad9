"""For each line `[table id, first number]`, prints what the ledger file holds for that table from there on."""

import json
import sys
from pathlib import Path

import msgspec

from leywarden.ledger import database, queries
from leywarden.table import memory, viewing
from leywarden_rules.house_rules import HouseRules


def stretch(db, table_id, first):
    table = next(each for each in queries.tables(db) if each.id == table_id)
    records = list(queries.since(db, table.key, first))
    latest = {part.actor: (record, part) for record in records for part in record.parts}
    loaded = memory.load(db, table.key)
    rules = HouseRules(loaded.document)
    return {
        "head": queries.head(db, table.key),
        "confirmed": table.confirmed,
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
