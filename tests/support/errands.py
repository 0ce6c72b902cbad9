"""Errands to a test's server, in plain JSON."""

import asyncio
import json

from leywarden import protocol
from leywarden.ledger import access
from support.sockets import ORIGIN, PATIENCE


class Visit:
    def __init__(self, socket):
        self.socket = socket
        self.received = bytearray()

    async def ask(self, kind, upload=b"", **fields):
        await self.socket.send(json.dumps({"type": kind, "protocol": protocol.VERSION, **fields}))
        for at in range(0, len(upload), 10_000):
            await self.socket.send(upload[at : at + 10_000])
        while isinstance(message := await asyncio.wait_for(self.socket.recv(), PATIENCE), bytes):
            self.received += message
        return json.loads(message)


class Caller:
    """A page, with a token or without."""

    def __init__(self, site, token=None, origin=ORIGIN, **options):
        self.site, self.token, self.origin, self.options = site, token, origin, options

    async def visit(self):
        return Visit(await self.site.socket(self.origin, "/ws?errand", **self.options))

    async def ask(self, kind, **fields):
        return await (await self.visit()).ask(kind, **({"token": self.token} if self.token else {}), **fields)

    async def download(self):
        visit = await self.visit()
        assert (answer := await visit.ask("download", token=self.token))["type"] == "downloaded", answer
        return bytes(visit.received)

    async def offer(self, source):
        """`source` is a backup's name or a file's bytes. Gives the open visit and its first answer."""
        visit = await self.visit()
        fields = {"backup": source} if isinstance(source, str) else {"size": len(source), "upload": source}
        return visit, await visit.ask("restore", token=self.token, **fields)

    async def restore(self, source, table):
        visit, offered = await self.offer(source)
        assert offered["type"] == "restorable", offered
        return await visit.ask("choose", table=table)


def own_page(site):
    return f"http://127.0.0.1:{site.port}"


async def owner_of(site):
    claimed = await Caller(site, origin=own_page(site)).ask("claim", code=site.new_code(access.OWNER))
    return Caller(site, claimed["token"], own_page(site))
