import asyncio
import sys
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from cyclopts import Parameter, validators

from leywarden import limits, logs
from leywarden.cli.common import DataOption, data_folder, sole_use
from leywarden.live import hub
from leywarden.server import Running, serve_until_stopped

_NEXT_STEPS = """
Leywarden is running at {url}. Press Ctrl-C to stop it.

  Try it without Foundry   {practice_link}

  Play in Foundry
    1. Add-on Modules > Install Module > Manifest URL:  {url}/module.json
    2. Enable Leywarden in your world. It asks for this address and a pairing code:  {code}

The link and the code work once, for {minutes} minutes; `leywarden pair` gives more.
Your tables are kept in {data}
{news}"""


def serve(
    *,
    host: str = "127.0.0.1",
    port: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=65535))] = 8765,
    data: DataOption = None,
    public_url: str = "",
) -> None:
    """Run the server.

    Parameters
    ----------
    host
        The address to listen on. The default is reachable from this machine only.
    port
        The port to listen on; 0 takes any free one.
    public_url
        The address that browsers use, when a proxy stands in front.
    """
    if public_url and not (urlsplit(public_url).scheme in ("http", "https") and urlsplit(public_url).hostname):
        raise SystemExit(f'--public-url must look like https://magic.example.org, not "{public_url}".')
    folder = data_folder(data)
    logs.set_up()
    sys.setswitchinterval(limits.SWITCH_SECONDS)
    with sole_use(folder):
        serving = serve_until_stopped(
            folder, host, port, public_url.rstrip("/"), hub.fair_face, lambda started: _announce(started, folder)
        )
        try:
            if sys.platform == "win32":
                asyncio.run(serving)
            else:
                import uvloop

                uvloop.run(serving)
        except OSError as error:
            cause = error.strerror or error
            raise SystemExit(f"Cannot listen on {host}, port {port}: {cause}. Try another --port.") from error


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
