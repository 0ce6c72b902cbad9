from pathlib import Path

from leywarden import files
from leywarden.cli.common import DataOption, ledger_file, listing, sole_use, stamp
from leywarden.cli.sound_copies import Source, some, sound_source
from leywarden.ledger import copies, database, folder, queries
from leywarden.ledger.checks import faults_of


def backup(file: Path = Path(), /, *, data: DataOption = None) -> None:
    """Copy every table and paired browser into one new file, and check it. The server may be running.

    Parameters
    ----------
    file
        The file to write, or a folder for one named after the date and time.
    """
    target = file / f"leywarden-{stamp()}.sqlite" if file.is_dir() else file
    with files.new_file(target) as unfinished:
        with database.as_stored(ledger_file(data)) as db:
            copies.copy_ledger(db, unfinished)
        faults = faults_of(unfinished)
    if faults:
        raise SystemExit(
            f"Wrote {target}, but it is damaged. Keep your older backups.{some(faults)}\n"
            "If `leywarden verify` finds the same in the ledger, stop the server and run `leywarden repair`."
        )
    print(f"Wrote {target}")


def restore(file: Path, /, *, data: DataOption = None) -> None:
    """Replace all tables with those in a backup, keeping the old ledger beside it. Stop the server first.

    Parameters
    ----------
    file
        A file written by `leywarden backup`. Of a damaged one, all that can be read is saved.
    """
    ledger = ledger_file(data)
    if ledger.exists() and file.exists() and ledger.samefile(file):
        raise SystemExit(f"{file} is the ledger in use, not a backup of it. To mend it, run `leywarden repair`.")
    with sound_source(file, faults_of(file)) as source, sole_use(ledger.parent):
        _replace(ledger, source, "Restored these tables to")


def repair(*, data: DataOption = None) -> None:
    """Save all that can be read of a damaged ledger, keeping the old one beside it. Stop the server first."""
    ledger = ledger_file(data)
    if not ledger.exists():
        raise SystemExit(f"There is no ledger at {ledger}.")
    with sole_use(ledger.parent):
        if not (faults := faults_of(ledger)):
            print(f"{ledger} needs no repair.")
            return
        with sound_source(ledger, faults) as source:
            _replace(ledger, source, "Saved these tables in")


def _replace(ledger: Path, source: Source, done: str) -> None:
    with files.scratch(ledger.parent) as copy:
        copies.copy_ledger(source.db, copy)
        folder.carry_pairings_over(ledger, copy)
        if faults := faults_of(copy):
            raise SystemExit(f"The new ledger came out damaged, so nothing was changed:{some(faults)}")
        kept = folder.replace_ledger(ledger, copy)
    tables = queries.tables(source.db)
    print(f"{done} {ledger.parent}:{listing(tables)}")
    source.report(tables)
    if kept:
        print(f"The ledger that was there is kept as {kept}")
