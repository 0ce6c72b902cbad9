from leywarden import limits, pairing
from leywarden.cli.common import DataOption, find_table, listing, ready_ledger
from leywarden.ledger import database, queries


def pair(*, table: str = "", data: DataOption = None) -> None:
    """Print a pairing code. The server may be running.

    Parameters
    ----------
    table
        The id or name of the table that it opens. Without one it opens a new table.
    """
    with database.writing(ready_ledger(data)) as db:
        opened = find_table(db, table) if table else None
        code = pairing.new_code(db, opened.key if opened else None)
        target = f'"{opened.name}"' if opened else "a new table"
        print(f"{code}\nThis code opens {target}, once, within {limits.CODE_SECONDS // 60} minutes.")
        if not opened and (tables := queries.tables(db)):
            print(f"To open an existing table, add --table and its id or name:{listing(tables)}")
