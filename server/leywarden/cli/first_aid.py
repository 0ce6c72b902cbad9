"""What `start` offers when the ledger is damaged or gone, so that a GM need not type a command."""

import time
from pathlib import Path

from leywarden.cli import backups
from leywarden.cli.common import ledger_file
from leywarden.cli.sound_copies import some
from leywarden.keeping.backups import whole_copies
from leywarden.ledger import database, memo
from leywarden.ledger.checks import faults_of
from leywarden.ledger.database import LedgerError


def offer(data: Path) -> None:
    """Asks before it changes anything. No server may be using the folder."""
    ledger = ledger_file(data)
    has_held_one = memo.path(ledger).exists()  # looked at first, as another start may be making both files
    if ledger.exists() and ledger.stat().st_size:
        if not (faults := faults_of(ledger)):
            return
        print(f"The file that holds your tables is damaged:{some(faults)}")
        if not _agrees("Repair it now? All that can be read is saved, and the damaged file is kept too."):
            return
        try:
            backups.repair(data=data)
        except SystemExit as failure:
            print(failure)
            _offer_backup(data)
        else:
            _let_read()
    elif has_held_one:
        print(f"The file that holds your tables is gone or empty: {ledger}")
        _offer_backup(data)


def _offer_backup(data: Path) -> None:
    if not (copy := next(filter(_is_sound, whole_copies(data)), None)):
        print("There is no backup to go back to.")
        return
    made = time.strftime("%Y-%m-%d at %H:%M", time.localtime(copy.stat().st_mtime))
    if _agrees(f"Go back to the backup of {made}? What was played since then is not in it."):
        backups.restore(copy, data=data)
        _let_read()


def _is_sound(copy: Path) -> bool:
    try:
        return bool(database.stored_format(copy)) and not faults_of(copy)
    except LedgerError:
        return False


def _agrees(question: str) -> bool:
    return _answer(f"\n{question}\nType yes or no, and press Enter: ") in ("y", "yes")


def _let_read() -> None:
    """A launcher's window closes once the server runs, and the report would go with it."""
    _answer("\nPress Enter to start Leywarden. ")


def _answer(prompt: str) -> str:
    try:
        return input(prompt).strip().lower()
    except EOFError:
        return ""
