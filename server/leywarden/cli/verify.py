from pathlib import Path

from leywarden.cli.common import DataOption, ledger_file
from leywarden.ledger import checks, database, queries
from leywarden.table import verifying


def verify(file: Path | None = None, /, *, data: DataOption = None) -> None:
    """Check the ledger for damage. The server may be running.

    Parameters
    ----------
    file
        A backup or an exported table to check instead.
    """
    path = file or ledger_file(data)
    with database.reading(path) as db:
        if faults := list(checks.whole(db, verifying.disagreements)):
            print("\n".join(faults))
            raise SystemExit(f"{path} has faults. Keep a copy of it; `leywarden restore` brings back a backup.")
        heads = [queries.head(db, table.key) for table in queries.tables(db)]
    print(f"No faults in {path}. Tables: {len(heads)}. Rulings: {sum(heads)}.")
