"""A connection from its first message to its last: signing in, reading requests, and turning faults into errors."""

import asyncio
import time
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any

import msgspec
from websockets import CloseCode, ConnectionClosed
from websockets.asyncio.server import ServerConnection

from leywarden import addresses, limits, piecewise, protocol
from leywarden.errors import Rejected, check_protocol
from leywarden.ledger.database import Damaged, LedgerError
from leywarden.live import answers
from leywarden.live.client import Client
from leywarden.live.hub import Hub
from leywarden.live.room import Room
from leywarden.logs import log
from leywarden.protocol.replies import Error, Reply
from leywarden.protocol.requests import Confirm, Hello, Pair, Request, Simulate, Submit
from leywarden.table.memory import Gist
from leywarden_rules.text import say

_ANY_REQUEST = protocol.union_of(Request)
_decode = msgspec.json.Decoder(_ANY_REQUEST).decode
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError)


class _Named(msgspec.Struct):
    id: str = ""


def _untangled(message: bytes) -> Any:
    return msgspec.convert(piecewise.decoded(message), _ANY_REQUEST, str_keys=True)


class Session:
    def __init__(self, hub: Hub, socket: ServerConnection) -> None:
        self.hub = hub
        self.client = Client(socket)
        self.room: Room | None = None
        self._slow: set[asyncio.Task[object]] = set()
        self._simulation: asyncio.Task[object] | None = None

    async def run(self) -> None:
        hub, client = self.hub, self.client
        if len(hub.clients) >= limits.CONNECTIONS or hub.strangers[client.origin] >= limits.STRANGERS_PER_ORIGIN:
            self._reject("", Rejected("limit", say("The server has too many connections.")))
            return await client.close(CloseCode.TRY_AGAIN_LATER, "too many connections")
        hub.clients.add(client)
        try:
            if room := await self._sign_in():
                await self._serve(room)
            else:
                await client.close(CloseCode.POLICY_VIOLATION, "not signed in")
        except ConnectionClosed:
            pass
        finally:
            hub.clients.discard(client)
            for task in self._slow:
                task.cancel()
            if self.room:
                self.room.leave(client)
                await self.room.fill_lease()
                hub.release(self.room)
            await asyncio.gather(*self._slow, return_exceptions=True)  # waits until any lab process has been stopped

    async def _sign_in(self) -> Room | None:
        strangers, origin = self.hub.strangers, self.client.origin
        strangers[origin] += 1
        deadline = asyncio.get_running_loop().time() + limits.SIGN_IN_SECONDS
        try:
            while not self.client.browser:
                async with asyncio.timeout_at(deadline):
                    message = await self.client.socket.recv(decode=False)
                request = await self._read(message)
                if request is None or not await self._answer(request, self._admit(request)):
                    return None
        except TimeoutError:
            self._reject("", Rejected("limit", say("The browser did not sign in in time.")))
            return None
        finally:
            strangers[origin] -= 1
            if not strangers[origin]:
                del strangers[origin]
        return self.room

    async def _admit(self, request: Request) -> Reply | None:
        hub, client = self.hub, self.client
        if isinstance(request, Pair):
            return await hub.pairing.pair(request, client.origin, proxied=addresses.is_proxied(client.socket))
        if not isinstance(request, Hello):
            raise Rejected("not-paired", say("Sign in first."))
        check_protocol(request.protocol)
        browser = await hub.pairing.browser(request.token, client.origin)
        room = self.room = await hub.use(browser.table)
        table = room.table
        async with table.lock:
            welcome = await table.worker.run(
                lambda: piecewise.encoded(answers.welcome(table, request.id)), size=len(table.memory.casters)
            )
            if browser.id in room.revoked:
                raise Rejected("not-paired", say("A GM has unpaired this browser."))
            if len(room.clients) >= limits.CONNECTIONS_PER_TABLE:
                raise Rejected("limit", say("This table has too many connections."))
            if request.role == "foundry" and room.table.info.practice:
                raise Rejected("not-paired", say("That code opens the practice table. Use the one for Foundry."))
            client.send_opening(welcome)
            client.browser, client.foundry = browser, request.role == "foundry"
            room.enter(client)
        await room.fill_lease()
        return None

    async def _serve(self, room: Room) -> None:
        client, turn_began = self.client, time.monotonic()
        while True:
            # `recv` does not let others run while messages are queued.
            if time.monotonic() - turn_began > limits.TURN_SECONDS:
                await asyncio.sleep(0)
                turn_began = time.monotonic()
            message = await client.socket.recv(decode=False)
            within_rate, request = client.within_rate(), await self._read(message)
            if client.browser is None:  # revoked
                return
            if request is None:
                continue
            # A browser confirms each ruling only once, so a new confirmation is exempt from the rate limit.
            if not (within_rate or (isinstance(request, Confirm) and request.through > room.table.acknowledged)):
                self._reject(getattr(request, "id", ""), Rejected("limit", say("Too many messages. Slow down.")))
            elif type(request) in answers.SLOW:
                self._answer_aside(room, request)
            else:
                client.kept_waiting = True
                await self._answer(request, answers.answer(self.hub, room, client, request))
                client.kept_waiting = False
                if isinstance(request, Submit):  # it waited for the ledger, so the others have had their turn
                    turn_began = time.monotonic()

    def _answer_aside(self, room: Room, request: Request) -> None:
        """Answers in a task of its own, since a long read must not hold up this browser's casts."""
        if len(self._slow) >= limits.SLOW_REQUESTS:
            self._reject(getattr(request, "id", ""), Rejected("limit", say("Too many requests at once.")))
            return

        async def answer() -> None:
            with suppress(ConnectionClosed):
                await self._answer(request, answers.answer(self.hub, room, self.client, request))

        task: asyncio.Task[object] = asyncio.create_task(answer())
        self._slow.add(task)
        task.add_done_callback(self._slow.discard)
        if isinstance(request, Simulate):
            if self._simulation:
                self._simulation.cancel()
            self._simulation = task

    async def _read(self, message: bytes) -> Request | None:
        try:
            tangled = piecewise.is_tangled(message)
            request: Request = await asyncio.to_thread(_untangled, message) if tangled else _decode(message)
            self.client.sections.fill(request)
        except Rejected as error:
            rejected = error
        except RecursionError:
            rejected = Rejected("limit", answers.TOO_DEEP)
        except _UNREADABLE as error:
            cause = str(error).replace("`$.", "`")[:300]
            rejected = Rejected("malformed", say("The message cannot be read: {cause}", cause=cause))
        else:
            return request
        request_id = ""
        with suppress(*_UNREADABLE, RecursionError):
            request_id = msgspec.json.decode(message, type=_Named).id[:64]
        self._reject(request_id, rejected)
        return None

    async def _answer(self, request: Request, answering: Awaitable[Reply | Gist | None]) -> bool:
        """Sends the reply, or an error. Returns False after an error."""
        try:
            reply = await answering
        except Rejected as error:
            rejected = error
        except Damaged as error:
            log.error("ledger damaged", cause=str(error), next="Stop the server and run `leywarden repair`.")
            message = say(
                "The ledger is damaged, so nothing changed. Stop the server, then double-click its launcher or run "
                "`leywarden repair`. Found: {cause}",
                cause=str(error),
            )
            rejected = Rejected("storage", message)
        except LedgerError as error:
            log.error("storage failed", cause=str(error))
            message = say("The server could not store this, so nothing changed: {cause}", cause=str(error))
            rejected = Rejected("storage", message)
        except ConnectionClosed:
            raise
        except Exception:
            log.exception("request failed", request=type(request).__name__)
            rejected = Rejected("internal", say("The server met a fault and changed nothing. Its log has the details."))
        else:
            if not isinstance(reply, Gist) and reply is not None:
                self.client.send(reply)
            return True
        self._reject(getattr(request, "id", ""), rejected)
        return False

    def _reject(self, request_id: str, error: Rejected) -> None:
        self.hub.counts.errors[error.code] += 1
        self.client.send(Error(request_id, error.code, error.message))
