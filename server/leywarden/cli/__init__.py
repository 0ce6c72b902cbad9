"""The `leywarden` command. Each subcommand is imported only when it runs, to keep the start quick."""

import gc
import io
import signal
import sys

from cyclopts import App

from leywarden import __version__
from leywarden.ledger.database import Damaged, LedgerError

app = App(name="leywarden", help="A referee for homebrew D&D 5e magic in Foundry VTT.", version=__version__)
app.command("leywarden.cli.background:start", name="start", help="Start the server in the background; open its page.")
app.command("leywarden.cli.background:stop", name="stop", help="Stop the server.")
app.command("leywarden.cli.background:autostart", name="autostart", help="Start the server at login.")
app.command("leywarden.cli.serve:serve", name="serve", help="Run the server in this terminal.")
app.command("leywarden.cli.pair:pair", name="pair", help="Print a pairing code.")
app.command("leywarden.cli.install_module:install_module", name="install-module", help="Copy the module into Foundry.")
app.command("leywarden.cli.play:play", name="play", help="Play scenario files.")
app.command("leywarden.cli.rules:rules", name="rules", help="Print a system's settings.")
app.command("leywarden.cli.simulate:simulate", name="simulate", help="Play adventuring days in the balance lab.")
app.command("leywarden.cli.tables:tables", name="tables", help="List the tables.")
app.command("leywarden.cli.backups:backup", name="backup", help="Copy all tables into one file.")
app.command("leywarden.cli.backups:restore", name="restore", help="Go back to a backup.")
app.command("leywarden.cli.transfer:export", name="export", help="Write one table or its recap to a file.")
app.command("leywarden.cli.transfer:import_table", name="import", help="Add one table from a file.")
app.command("leywarden.cli.verify:verify", name="verify", help="Check the ledger for damage.")
app.command("leywarden.cli.backups:repair", name="repair", help="Save what can be read of a damaged ledger.")


def main() -> None:
    # Rulings make many objects and hardly any cycles, so the cycle collector can run far less often.
    # Every table waits for it, so only its rare full pass takes in more than about 20,000 objects.
    gc.set_threshold(5000, 2, 400)
    # A terminal or a pipe may lack some letters of a caster's name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # By default these end the process at once, and an unfinished copy would stay behind.
    for name in ("SIGTERM", "SIGHUP") if sys.platform != "win32" else ("SIGTERM",):
        if signal.getsignal(stop := signal.Signals[name]) == signal.SIG_DFL:  # nohup's choice stands
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    try:
        app()
    except BrokenPipeError:
        raise SystemExit(1) from None
    except Damaged as error:
        raise SystemExit(f"{error}\nWith the server stopped, `leywarden repair` saves all that can be read.") from error
    except (LedgerError, OSError) as error:
        raise SystemExit(str(error)) from error
