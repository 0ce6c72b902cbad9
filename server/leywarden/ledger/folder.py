"""Making, upgrading and replacing a data folder's ledger. The caller holds the folder's lock."""

import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

from leywarden import files
from leywarden.ledger import copies, database, formats, memo
from leywarden.ledger.database import Damaged, LedgerError


def prepare(ledger: Path) -> str:
    """Leaves a ledger of today's format at this path. Returns a sentence on what that took, if anything."""
    version, done = database.stored_format(ledger), ""
    if not version:
        _create(ledger)
        done = f"This is a new ledger, as {ledger.parent} had none."
    elif version < formats.FORMAT:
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


def replace_ledger(ledger: Path, replacement: Path) -> Path | None:
    """Returns where the old ledger is kept. That is byte for byte, since it may be too damaged for SQLite to copy."""
    keep_in = _free(ledger.parent, "replaced-{}")
    for old in filter(Path.exists, (_log(ledger), ledger)):
        keep_in.mkdir(mode=0o700, exist_ok=True)
        with files.new_file(keep_in / old.name) as kept:
            shutil.copyfile(old, kept)
    if existed := ledger.exists():
        # Once its write-ahead log is merged into it, the old ledger is still whole if the power fails before the swap.
        with suppress(Damaged, UnicodeDecodeError), database.writing(ledger) as old_ledger:
            old_ledger.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    _log(ledger).unlink(missing_ok=True)
    ledger.with_name(f"{ledger.name}-shm").unlink(missing_ok=True)
    files.move_durably(replacement, ledger)
    memo.start(ledger)
    return keep_in / ledger.name if existed else None


def _log(ledger: Path) -> Path:
    return ledger.with_name(f"{ledger.name}-wal")


def _free(folder: Path, name: str) -> Path:
    return next(path for n in count(1) if not (path := folder / name.format(n)).exists())
