"""Making, upgrading and replacing a data folder's ledger. The caller holds the folder's lock."""

import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from leywarden import files
from leywarden.ledger import access, copies, database, formats, memo, queries
from leywarden.ledger.database import LedgerError, NewerFormat
from leywarden.ledger.records import PairedBrowser


def prepare(ledger: Path) -> str:
    """Leaves a ledger of today's format at this path. Returns a sentence on what that took, if anything."""
    version, done = database.stored_format(ledger), ""
    if not version:
        _create(ledger)
        done = f"This is a new ledger, as {ledger.parent} had none."
    # A restored file has a rollback journal, and with that a kill leaves what no read-only connection can open.
    database.open_file(ledger)[1].close()
    if 0 < version < formats.FORMAT:
        kept = _upgrade(ledger, version)
        done = f"The ledger was upgraded to format {formats.FORMAT}. The old one is kept as {kept}"
    memo.start(ledger)
    return done


def _create(ledger: Path) -> None:
    if any(trace.exists() for trace in (ledger, _log(ledger), memo.path(ledger))):
        raise LedgerError(
            f"{ledger} {'is empty' if ledger.exists() else 'is gone'}, but this folder has held a ledger. "
            "Put the file back, or run `leywarden restore` on a backup. "
            "To start again with no tables, move the folder away or give another --data."
        )
    ledger.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with files.new_file(ledger) as unfinished, database.creating(unfinished) as db:
        db.execute("PRAGMA journal_mode = WAL")


def _upgrade(ledger: Path, version: int) -> Path:
    kept = _free(ledger.parent, f"format-{version}-backup-{{}}.sqlite")
    try:
        with database.as_stored(ledger) as old, files.new_file(kept) as unfinished:
            copies.copy_ledger(old, unfinished)
            copies.check_same(old, unfinished)
        with database.writing(ledger) as db:
            formats.upgrade(db)
    except LedgerError as error:
        raise type(error)(f"{ledger} was left in format {version}, as it cannot be upgraded: {error}.") from error
    return kept


def carry_pairings_over(ledger: Path, replacement: Path) -> None:
    """Who may sign in does not go back in time. A replacement's own browsers count only where today's are unknown."""
    today = _pairings(ledger)
    with database.writing(replacement) as db, db:
        db.execute("BEGIN")
        for table in queries.tables(db):
            if table.id in today:
                access.forget(db, [browser.id for browser in access.browsers(db, table.key)])
                for browser, digest in today[table.id]:
                    access.add_browser(db, replace(browser, table=table.key), digest)
        access.forget(db, memo.revoked(ledger))
        access.forget_owner(db)
        access.forget_codes(db)  # some have been used since


def _pairings(ledger: Path) -> dict[str, list[tuple[PairedBrowser, bytes]]]:
    """By table id. A ledger from a later release is never replaced, but a damaged one is what a restore is for."""
    try:
        with database.reading(ledger) as db:
            return {table.id: access.with_digests(db, table.key) for table in queries.tables(db)}
    except NewerFormat:
        raise
    except LedgerError:
        return {}


def replace_ledger(ledger: Path, replacement: Path) -> Path | None:
    """Returns where the old ledger is kept. That is byte for byte, since it may be too damaged for SQLite to copy."""
    keep_in = _free(ledger.parent, "replaced-{}")
    for old in filter(Path.exists, (_log(ledger), ledger)):
        keep_in.mkdir(mode=0o700, exist_ok=True)
        with files.new_file(keep_in / old.name) as kept:
            shutil.copyfile(old, kept)
    if existed := ledger.exists():
        # Once its write-ahead log is merged into it, the old ledger is still whole if the power fails before the swap.
        with suppress(LedgerError), database.writing(ledger) as old_ledger:
            old_ledger.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    _log(ledger).unlink(missing_ok=True)
    ledger.with_name(f"{ledger.name}-shm").unlink(missing_ok=True)
    files.move_durably(replacement, ledger)
    memo.start(ledger)
    return keep_in / ledger.name if existed else None


def rescue(open_ledger: database.Handle, target: Path) -> None:
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    memo.start(target.with_name(database.FILE_NAME))
    with files.new_file(target) as unfinished:
        copies.copy_ledger(open_ledger, unfinished)
        copies.check_same(open_ledger, unfinished)


def _log(ledger: Path) -> Path:
    return ledger.with_name(f"{ledger.name}-wal")


def _free(folder: Path, name: str) -> Path:
    return next(path for n in count(1) if not (path := folder / name.format(n)).exists())
