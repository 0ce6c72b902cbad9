"""The `leywarden` command. Each subcommand is imported only when it runs, to keep the start quick."""

import sqlite3

from cyclopts import App

from leywarden import __version__
from leywarden.ledger.database import LedgerError

app = App(name="leywarden", help="A referee for homebrew D&D 5e magic in Foundry VTT.", version=__version__)
app.command("leywarden.cli.serve:serve", name="serve")
app.command("leywarden.cli.pair:pair", name="pair")
app.command("leywarden.cli.install_module:install_module", name="install-module")
app.command("leywarden.cli.play:play", name="play")
app.command("leywarden.cli.rules:rules", name="rules")
app.command("leywarden.cli.tables:tables", name="tables")
app.command("leywarden.cli.backups:backup", name="backup")
app.command("leywarden.cli.backups:restore", name="restore")
app.command("leywarden.cli.transfer:export", name="export")
app.command("leywarden.cli.transfer:import_table", name="import")
app.command("leywarden.cli.verify:verify", name="verify")


def main() -> None:
    try:
        app()
    except BrokenPipeError:
        raise SystemExit(1) from None
    except (LedgerError, sqlite3.Error, OSError) as error:
        raise SystemExit(str(error)) from error
