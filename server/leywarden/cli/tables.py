import time

from leywarden.cli.common import DataOption, ledger_file
from leywarden.ledger import database, queries


def tables(*, data: DataOption = None) -> None:
    """List the tables. The server may be running."""
    with database.reading(ledger_file(data)) as db:
        print(f"{'Id':12}  {'Rulings':>8}  {'Last played':11}  Name")
        for table in queries.tables(db):
            head = queries.head(db, table.key)
            try:
                last = queries.by_number(db, table.key, head)
                played = time.strftime("%Y-%m-%d", time.localtime(last.at / 1000)) if last else "never"
            except database.Damaged:
                played = "damaged"
            print(f"{table.id:12}  {head:8}  {played:11}  {table.name}")
