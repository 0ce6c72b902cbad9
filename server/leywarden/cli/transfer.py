from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from leywarden import files
from leywarden.cli.common import DataOption, choose_table, ledger_file, sole_use, stamp
from leywarden.cli.sound_copies import some, sound_source
from leywarden.ledger import checks, copies, database, folder, queries
from leywarden.ledger.checks import faults_of
from leywarden.ledger.database import Damaged, Handle
from leywarden.ledger.records import TableInfo
from leywarden.table import exports, memory, verifying
from leywarden_rules.house_rules import files as rule_files
from leywarden_rules.text import slug

Format = Literal["table", "recap", "player-recap", "csv", "rules"]
_SUFFIXES = {"table": "table.sqlite", "rules": "house-rules.toml"} | {n: f.suffix for n, f in exports.FORMATS.items()}


def export(
    file: Path = Path(),
    /,
    *,
    table: str = "",
    kind: Annotated[Format, Parameter(name="--format")] = "table",
    data: DataOption = None,
) -> None:
    """Write one table to a new file. The server may be running.

    Parameters
    ----------
    file
        The file to write, or a folder for one named after the table.
    table
        Its id or name, if there is more than one.
    kind
        A `table` is for `leywarden import`. Only `player-recap` leaves out what players may not see.
    """
    with database.reading(ledger_file(data)) as db:
        chosen = choose_table(db, table)
        name = f"{slug(chosen.name)[:40] or 'leywarden'}-{stamp()}-{_SUFFIXES[kind]}"
        target = file / name if file.is_dir() else file
        with files.new_file(target) as unfinished:
            if faults := list(checks.of_history(db, chosen)):
                raise Damaged(f"Nothing was written, as the table is damaged:{some(faults)}")
            if kind == "table":
                copies.export_table(db, chosen, unfinished)
                if faults := faults_of(unfinished):
                    raise SystemExit(f"The copy came out damaged, so it was not kept:{some(faults)}")
            else:
                with unfinished.open("w", encoding="utf-8", newline="") as out:
                    out.writelines(_text(db, chosen, kind))
    print(f"Wrote {target}")


def _text(db: Handle, table: TableInfo, kind: str) -> Iterator[str]:
    if kind == "rules":
        yield rule_files.to_toml(memory.load(db, table.key).document)
        return
    yield exports.FORMATS[kind].opening(table.name)
    for first in range(1, queries.head(db, table.key) + 1, exports.STRETCH):
        yield exports.stretch(db, table.key, first, exports.FORMATS[kind])


def import_table(file: Path, /, *, table: str = "", data: DataOption = None) -> None:
    """Add one table from an export or a backup. Stop the server first.

    Parameters
    ----------
    file
        A file written by `leywarden export` or `leywarden backup`. Of a damaged one, all that can be read is saved.
    table
        Its id or name, if the file holds more than one.
    """
    ledger = ledger_file(data)
    with sound_source(file, faults_of(file)) as source:
        chosen = choose_table(source.db, table)
        loaded = memory.load(source.db, chosen.key)
        if missing := next(verifying.missing_systems(loaded), None):
            raise SystemExit(f'"{chosen.name}" was not imported: {missing}')
        with sole_use(ledger.parent):
            folder.prepare(ledger)
            with database.writing(ledger) as target:
                copies.copy_table(source.db, chosen, target, loaded)
    print(f'Imported "{chosen.name}". Rulings: {loaded.head}.')
    source.report([chosen])
    print(f"No browser is paired with it yet. For a code, run: leywarden pair --table {chosen.id}")
