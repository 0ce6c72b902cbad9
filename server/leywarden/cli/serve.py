import asyncio
import sys
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from cyclopts import Parameter, validators

from leywarden import limits, logs
from leywarden.cli import instance
from leywarden.cli.common import HOST, PORT, DataOption, HostOption, PortOption, data_folder, sole_use
from leywarden.live import hub
from leywarden.server import Running, prepare_process, running

_LOG_BYTES = 10 << 20  # a larger log is set aside at the next start
_NEXT_STEPS = """
Leywarden is running at {url}. Press Ctrl-C to stop it.

  Try it without Foundry   {practice_link}

  Play in Foundry
    1. Add-on Modules > Install Module > Manifest URL:  {url}/module.json
    2. Enable Leywarden in your world. It asks for this address and a pairing code:  {code}

The link and the code work once, for {minutes} minutes. Keep them to yourself.
For more codes, all your tables and their backups, run `leywarden start`.
Your tables are kept in {data}
{news}"""


def serve(
    *,
    host: HostOption = HOST,
    port: PortOption = PORT,
    data: DataOption = None,
    public_url: str = "",
    backups: Annotated[int, Parameter(validator=validators.Number(gte=0))] = limits.BACKUPS_KEPT,
    log_file: Annotated[bool, Parameter(negative="")] = False,
) -> None:
    """Run the server.

    Parameters
    ----------
    public_url
        The address that browsers use, when a proxy stands in front.
    backups
        How many daily backups to keep; 0 makes none.
    log_file
        Write the log to server.log in the data folder.
    """
    if public_url and not (urlsplit(public_url).scheme in ("http", "https") and urlsplit(public_url).hostname):
        raise SystemExit(f'--public-url must look like https://magic.example.org, not "{public_url}".')
    folder = data_folder(data)
    sys.setswitchinterval(limits.SWITCH_SECONDS)
    with sole_use(folder):
        if log_file:
            _print_to(folder / "server.log")
        logs.set_up()
        serving = _serve(folder, host, port, public_url.rstrip("/"), backups)
        try:
            if sys.platform == "win32":
                asyncio.run(serving)
            else:
                import uvloop

                uvloop.run(serving)
        except OSError as error:
            cause = error.strerror or error
            raise SystemExit(f"Cannot listen on {host}, port {port}: {cause}. Try another --port.") from error


async def _serve(data: Path, host: str, port: int, public_url: str, backups: int) -> None:
    stop = prepare_process()
    async with running(data, host, port, public_url, hub.fair_face, backups=backups, stop=stop) as started:
        instance.publish(data, started.local_url)
        _announce(started, data)
        asked = asyncio.create_task(instance.stop_when_asked(data, stop))
        await stop.wait()
        asked.cancel()


def _print_to(log: Path) -> None:
    if log.exists() and log.stat().st_size > _LOG_BYTES:
        log.replace(log.with_suffix(".old.log"))
    sys.stdout = log.open("a", encoding="utf-8")


def _announce(started: Running, data: Path) -> None:
    news = started.hub.ledger.news
    steps = _NEXT_STEPS.format(**started._asdict(), minutes=limits.CODE_SECONDS // 60, data=data, news=news)
    if sys.stdout.isatty():
        print(steps, flush=True)
        return
    logs.log.info(
        "ready",
        url=started.url,
        port=started.port,
        code=started.code,
        practice=started.practice_link,
        manifest=f"{started.url}/module.json",
        next="Install the module in Foundry from the manifest, enable it, and give it the url and the code.",
        data=str(data),
        **({"ledger": news} if news else {}),
    )
