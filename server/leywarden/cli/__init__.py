"""The `leywarden` command. Each subcommand is imported only when it runs, to keep the start quick."""

from cyclopts import App

app = App(name="leywarden", help="A referee for homebrew D&D 5e magic in Foundry VTT.")
app.command("leywarden.cli.serve:serve", name="serve")
app.command("leywarden.cli.pair:pair", name="pair")
app.command("leywarden.cli.play:play", name="play")


def main() -> None:
    app()
