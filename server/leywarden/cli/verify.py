from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from leywarden.cli.common import DataOption, ledger_file
from leywarden.ledger import checks, database, queries
from leywarden.ledger.database import Handle
from leywarden.table import verifying

_MOST_SHOWN = 20  # for each table


def verify(file: Path | None = None, /, *, data: DataOption = None) -> None:
    """Check the ledger for damage. The server may be running.

    Parameters
    ----------
    file
        A backup or an exported table to check instead.
    """
    path = file or ledger_file(data)
    with database.reading(path) as db:
        if faults := list(_faults(db)):
            print("\n".join(faults))
            raise SystemExit(f"{path} has faults. Keep a copy of it; `leywarden restore` brings back a backup.")
        heads = [queries.head(db, table.key) for table in queries.tables(db)]
    print(f"No faults in {path}. Tables: {len(heads)}. Rulings: {sum(heads)}.")


def _faults(db: Handle) -> Iterator[str]:
    if damage := list(checks.of_file(db)):
        yield from damage
        return
    for table in queries.tables(db):
        damage = list(islice(checks.of_table(db, table), _MOST_SHOWN))
        yield from damage or (checks.about(table, fault) for fault in verifying.disagreements(db, table.key))
