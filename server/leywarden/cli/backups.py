from pathlib import Path

from leywarden import files
from leywarden.cli.common import DataOption, ledger_file, listing, refuse_damage, sole_use, stamp
from leywarden.ledger import checks, copies, database, folder, queries
from leywarden.ledger.database import LedgerError, NewerFormat


def backup(file: Path = Path(), /, *, data: DataOption = None) -> None:
    """Copy every table and paired browser into one new file. The server may be running.

    Parameters
    ----------
    file
        The file to write, or a folder for one named after the date and time.
    """
    target = file / f"leywarden-{stamp()}.sqlite" if file.is_dir() else file
    with database.reading(ledger_file(data)) as db, files.new_file(target) as unfinished:
        copies.copy_ledger(db, unfinished)
    with database.reading(target) as copy:
        if fault := next(checks.of_file(copy), None):
            raise SystemExit(f"Wrote {target}, but it is damaged. Keep your older backups.\n  {fault}")
    print(f"Wrote {target}")


def restore(file: Path, /, *, data: DataOption = None) -> None:
    """Replace all tables with those in a backup, keeping the old ledger beside it. Stop the server first.

    Parameters
    ----------
    file
        A file written by `leywarden backup`.
    """
    ledger = ledger_file(data)
    with database.reading(file) as source:
        refuse_damage(file, checks.whole(source))
        tables = queries.tables(source)
        with sole_use(ledger.parent), files.scratch(ledger.parent) as copy:
            _refuse_newer(ledger)
            if ledger.exists() and ledger.samefile(file):
                raise SystemExit(f"{file} is the ledger in use, not a backup of it.")
            copies.copy_ledger(source, copy)
            kept = folder.replace_ledger(ledger, copy)
    print(f"Restored these tables to {ledger.parent}:{listing(tables)}")
    if kept:
        print(f"The ledger that was there is kept as {kept}")


def _refuse_newer(ledger: Path) -> None:
    """A ledger from a later release is never replaced. A damaged one is, since that is what a restore is for."""
    try:
        database.stored_format(ledger)
    except NewerFormat:
        raise
    except LedgerError:
        pass
