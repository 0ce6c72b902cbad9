"""Restoring one table on a running server. Other tables play on, and this one until its copy is written."""

import asyncio
from pathlib import Path
from typing import Any

from leywarden.keeping.backups import Backups
from leywarden.ledger import copies, database, queries, swapping
from leywarden.ledger.database import Handle
from leywarden.ledger.store import Ledger
from leywarden.live.hub import Hub
from leywarden.logs import log


async def restore(hub: Hub, backups: Backups, sound_file: Path, table_id: str) -> None:
    """One at a time. The table is added if the server does not have it."""
    ledger = hub.ledger
    try:
        spare = await ledger.write(swapping.add_spare)
        with database.writing(sound_file) as source:
            copy = queries.table_by_id(source, table_id)
            assert copy
            stretches = copies.moved_rows(source, copy, spare)
            while stretch := await asyncio.to_thread(next, stretches, None):
                await ledger.write(_insert, *stretch)
            snapshot = await asyncio.to_thread(queries.stored_snapshot, source, copy.key)
        if old := await ledger.read(queries.table_by_id, table_id):
            async with hub.retiring(old.key):
                await backups.keep_replaced(table_id)
                await ledger.write(swapping.swap, spare, copy, snapshot, old)
        else:
            await ledger.write(swapping.swap, spare, copy, snapshot, None)
        log.info("table restored", table=table_id)
    finally:
        task = asyncio.current_task()
        if not (task and task.cancelling()):  # a server that is stopping leaves this to its next start
            await delete_spares(ledger)


def _insert(db: Handle, statement: str, rows: list[Any]) -> None:
    db.executemany(statement, rows)


async def delete_spares(ledger: Ledger) -> None:
    for key in await ledger.read(swapping.spares):
        while await ledger.write(swapping.delete_some, key):
            pass
