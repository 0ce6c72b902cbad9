"""The process that does one job of `jobs.py`: the job on standard input, and its findings on standard output."""

import signal
import sys
from contextlib import suppress
from pathlib import Path

import msgspec

from leywarden import files, priority
from leywarden.errors import Rejected
from leywarden.keeping.jobs import CopyLedger, CopyTable, Findings, ReadTables
from leywarden.ledger import checks, copies, database, queries
from leywarden.ledger.database import Damaged, Handle, LedgerError, NewerFormat
from leywarden.ledger.records import TableInfo
from leywarden.table import memory, mending, verifying
from leywarden_rules.text import say


def _copy_ledger(source: Path, target: Path) -> None:
    with database.as_stored(source) as db:
        copies.copy_ledger(db, target)
    _check(target)


def _copy_table(source: Path, target: Path, job: CopyTable) -> None:
    with database.reading(source) as db:
        (table,) = _wanted(db, job.table)
        copies.export_table(db, table, target)
    if not job.even_damaged:
        _check(target)


def _check(copy: Path) -> None:
    if faults := checks.faults_of(copy):
        message = say(
            "The ledger is damaged. Stop the server, then double-click its launcher or run `leywarden repair`. "
            "Found: {x}",
            x=faults[0],
        )
        raise Rejected("storage", message)


def _read_tables(source: Path, target: Path, job: ReadTables) -> Findings:
    if _is_sound(source, job.only):
        return _gather(source, target, job.only, {})
    if not job.trusted:
        message = say("That file is damaged. The server's owner can restore all that is left of it from their page.")
        raise Rejected("invalid", message)
    with files.scratch(target.parent) as rebuilt:
        losses = {table.id: said for table, said in mending.rebuild(source, rebuilt).items()}
        if not losses:
            raise _not_a_backup()
        return _gather(rebuilt, target, job.only, losses)


def _is_sound(source: Path, only: str) -> bool:
    try:
        database.stored_format(source)
    except NewerFormat:
        raise Rejected("invalid", say("That file is from a newer Leywarden. Update this server first.")) from None
    except Damaged:
        if not database.looks_like_sqlite(source):
            raise _not_a_backup() from None
        return False
    except LedgerError:
        raise _not_a_backup() from None
    with suppress(Damaged):
        with database.as_stored(source) as db:
            if not checks.holds_only_rows(db):
                raise _not_a_backup()
        with database.reading(source) as db:
            return not any(any(checks.of_table(db, table)) for table in _wanted(db, only))
    return False


def _not_a_backup() -> Rejected:
    return Rejected("invalid", say("That file is not a table or a backup of Leywarden's."))


def _wanted(db: Handle, only: str) -> list[TableInfo]:
    return [table for table in queries.tables(db) if (table.id == only if only else not table.practice)]


def _gather(source: Path, target: Path, only: str, losses: dict[str, list[str]]) -> Findings:
    findings = Findings(losses=losses)
    with database.reading(source) as db, database.creating(target) as gathered:
        if not (tables := _wanted(db, only)):
            other = say("That file is of another table. The server's owner can add it from their page.")
            raise Rejected("invalid", other if only else say("That file holds no table but the practice table."))
        for table in tables:
            loaded = memory.load(db, table.key)
            if missing := next(verifying.missing_systems(loaded), None):
                findings.problems[table.id] = say("It cannot be restored here: {cause}", cause=missing)
            copies.copy_table(db, table, gathered, loaded)
    return findings


def _do(job: CopyLedger | CopyTable | ReadTables) -> Findings:
    source, target = Path(job.source), Path(job.target)
    match job:
        case CopyLedger():
            _copy_ledger(source, target)
        case CopyTable():
            _copy_table(source, target, job)
        case ReadTables():
            return _read_tables(source, target, job)
    return Findings()


def main() -> None:
    priority.lower()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the server too, which then ends it
    job = msgspec.json.decode(sys.stdin.buffer.read(), type=CopyLedger | CopyTable | ReadTables)
    try:
        findings = _do(job)
    except Rejected as error:
        findings = Findings(failure=error.message)
    except (LedgerError, OSError) as error:
        findings = Findings(failure=say("The copy failed: {cause}", cause=str(error)))
    sys.stdout.buffer.write(msgspec.json.encode(findings))


if __name__ == "__main__":
    main()
