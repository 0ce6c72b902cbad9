"""A real server on loopback, and browsers that speak to it in plain JSON."""

import asyncio
import itertools
import json
import sqlite3
import sys
from contextlib import AsyncExitStack, closing

import msgspec
from websockets import ConnectionClosed
from websockets.asyncio.client import connect

from leywarden import pairing, protocol
from leywarden.ledger import database
from leywarden.server import running
from leywarden_rules import srd
from leywarden_rules.srd.classes import new_sheet
from leywarden_rules.text import Words, english

ORIGIN = "http://foundry.test"
GM = {"id": "gm", "name": "Greta", "gm": True}
PLAYER = {"id": "pia", "name": "Pia", "gm": False}
PATIENCE = 30  # seconds; only a failing test waits this long
_ids = (f"request-{n}" for n in itertools.count())


def plain(value):
    return json.loads(msgspec.json.encode(value))


def sheet(name="Ilsa", **changes):
    return plain(new_sheet(name, "wizard", 9, abilities={"int": 18})) | changes


def cast(spell="magic-missile", **more):
    return {"kind": "cast", "spell": plain(srd.spells("2014")[spell]), **more}


def hurt(amount=1):
    return {"kind": "adjust", "add": {"hp": -amount}}


def words(text):
    return english(msgspec.convert(text, Words))


def pool(update):
    return update["panel"]["gauges"][0]["value"]


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


class Browser:
    """Keeps all that it hears. It applies and confirms nothing unless told to."""

    def __init__(self, socket):
        self.socket = socket
        self.heard = []
        self.applied = {}
        self.answers_probes = True
        self.through = 0
        self.token = self.welcome = None
        self._news = asyncio.Event()
        self._listening = asyncio.create_task(self._listen())

    async def _listen(self):
        try:
            async for text in self.socket:
                self.heard.append(json.loads(text))
                self._news.set()
                if self.heard[-1]["type"] == "probe" and self.answers_probes:
                    await self.confirm(self.through)
        except ConnectionClosed:
            pass
        finally:
            self._news.set()

    def all(self, kind):
        return [message for message in self.heard if message["type"] == kind]

    def numbers(self):
        return [message["ruling"]["number"] for message in self.all("ruled")]

    async def hears(self, wanted, start=0):
        async with asyncio.timeout(PATIENCE):
            while True:
                if found := next(filter(wanted, self.heard[start:]), None):
                    return found
                assert not self._listening.done(), f"closed after {self.heard[-3:]}"
                start = len(self.heard)
                self._news.clear()
                await self._news.wait()

    async def closed(self):
        await asyncio.wait_for(self._listening, PATIENCE)
        return self.socket.close_code

    async def send(self, kind, **fields):
        await self.socket.send(json.dumps({"type": kind, **fields}))

    async def ask(self, kind, **fields):
        request_id, start = fields.setdefault("id", next(_ids)), len(self.heard)
        await self.send(kind, **fields)
        return await self.hears(lambda m: m.get("id") == request_id and m["type"] not in ("chunk", "progress"), start)

    async def hello(self, token, role="foundry"):
        self.token = token
        self.welcome = await self.ask("hello", token=token, role=role, protocol=protocol.VERSION)
        return self.welcome

    async def holds(self):
        return (await self.ask("ping"))["held"]

    async def confirm(self, through, **more):
        self.through = through
        await self.send("confirm", through=through, **more)

    async def submit(self, command, actor="ilsa", **fields):
        """With a sheet that is up to date, as far as this browser's own commands go."""
        usual = {"by": GM, "sheet": sheet(actor.title(), applied=self.applied.get(actor, 0))}
        reply = await self.ask("submit", actor=actor, command=command, **(usual | fields))
        if reply["type"] == "ruled" and not reply.get("repeat"):
            self.applied |= {
                update["actor"]: reply["ruling"]["number"] for update in reply["ruling"].get("updates", ())
            }
        return reply

    async def play(self, command, actor="ilsa", **fields):
        """Submit, apply and confirm."""
        reply = await self.submit(command, actor, **fields)
        assert reply["type"] == "ruled", reply
        await self.confirm(reply["ruling"]["number"])
        await self.ask("ping")
        return reply["ruling"]

    async def amend(self, ruling, action, **fields):
        usual = {"by": GM, "ruling": ruling["root"], "revision": ruling["number"]}
        return await self.ask("amend", action=action, **(usual | fields))

    async def casters(self):
        return (await self.ask("roster"))["casters"]

    async def export(self, kind):
        file = await self.ask("export", format=kind)
        assert file["type"] == "file", file
        return "".join(chunk["text"] for chunk in self.all("chunk") if chunk["id"] == file["id"])


class Site:
    """A data folder and the server on it, in this process unless `spawn` starts it."""

    def __init__(self, data):
        self.data = data
        self.server = self.process = self.port = None
        self._stack = AsyncExitStack()

    async def start(self, **options):
        self.server = await self._stack.enter_async_context(running(self.data, **options))
        self.port = self.server.port
        return self

    async def spawn(self, *, read_log=True):
        self.data.mkdir(exist_ok=True)
        command = (sys.executable, "-m", "leywarden", "serve", "--port", "0", "--data", str(self.data))
        self.process = await asyncio.create_subprocess_exec(
            *command, stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.STDOUT
        )
        self._stack.push_async_callback(self.kill)
        self.port = json.loads(await asyncio.wait_for(self.process.stdout.readline(), PATIENCE))["port"]
        self._log = asyncio.create_task(self.process.stdout.read()) if read_log else None
        return self

    async def kill(self, *, gently=False):
        """Gives the process's log."""
        if self.process.returncode is None:
            self.process.terminate() if gently else self.process.kill()
        log = await (self._log or self.process.stdout.read())
        await self.process.wait()
        return log.decode(errors="replace")

    async def stop(self):
        await self._stack.aclose()

    async def restart(self, **options):
        await self.stop()
        await self.start(**options)

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.data / database.FILE_NAME, isolation_level=None)) as db:
            return db.execute(statement, values).fetchall()

    def stored(self):
        return self.sql("SELECT * FROM rulings") + self.sql("SELECT * FROM applied") + self.sql("SELECT * FROM tables")

    def new_code(self, key=None):
        with closing(sqlite3.connect(self.data / database.FILE_NAME, isolation_level=None)) as db:
            return pairing.new_code(db, key)

    def room(self, browser):
        return next(room for room in self.server.hub.rooms.values() if room.table.info.id == browser.welcome["table"])

    async def socket(self, origin=ORIGIN, path="/ws", **options):
        socket = await connect(f"ws://127.0.0.1:{self.port}{path}", origin=origin, proxy=None, max_size=None, **options)
        self._stack.callback(socket.transport.abort)
        return socket

    async def connect(self, origin=ORIGIN):
        return Browser(await self.socket(origin))

    async def pair(self, code, origin=ORIGIN, name="Tuesday"):
        browser = await self.connect(origin)
        reply = await browser.ask("pair", code=code, label="Test browser", name=name)
        await browser.socket.close()
        return reply

    async def join(self, token, role="foundry"):
        browser = await self.connect()
        assert (await browser.hello(token, role))["type"] == "welcome", browser.welcome
        browser.applied = {caster["actor"]: caster["update"]["previous"] for caster in browser.welcome["casters"]}
        browser.through = browser.welcome["confirmed"]
        await browser.ask("ping")
        return browser

    async def table(self, system="veylantia", name="Tuesday"):
        """The lease holder of a new table, after ruling 1 picks the system and ruling 2 enrols "ilsa"."""
        gm = await self.join((await self.pair(self.new_code(), name=name))["token"])
        await gm.ask("configure", by=GM, system=system)
        await gm.play({"kind": "enrol"})
        return gm

    async def http(self, path, method="GET", host=None, headers=""):
        """Gives the status, headers and body. The path is sent as it is written."""
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        host = f"localhost:{self.port}" if host is None else host
        writer.write(f"{method} {path} HTTP/1.1\r\nHost: {host}\r\n{headers}\r\n".encode())
        head, _, body = (await asyncio.wait_for(reader.read(), PATIENCE)).partition(b"\r\n\r\n")
        writer.close()
        status, *lines = head.decode().split("\r\n")
        return int(status.split()[1]), dict(line.split(": ", 1) for line in lines), body
