from pathlib import Path

from leywarden.cli.common import DataOption, ledger_file
from leywarden.ledger import database, queries
from leywarden.ledger.checks import faults_of
from leywarden.table import verifying


def verify(file: Path | None = None, /, *, data: DataOption = None) -> None:
    """Check the ledger for damage. The server may be running.

    Parameters
    ----------
    file
        A backup or an exported table to check instead.
    """
    path = file or ledger_file(data)
    if faults := faults_of(path, verifying.disagreements):
        print("\n".join(faults))
        saver = "`leywarden restore` and `import` save" if file else "With the server stopped, `leywarden repair` saves"
        raise SystemExit(f"{path} has faults. {saver} all that can be read of it.")
    with database.reading(path) as db:
        heads = [queries.head(db, table.key) for table in queries.tables(db)]
    print(f"No faults in {path}. Tables: {len(heads)}. Rulings: {sum(heads)}.")
