"""A connection from first to last: signing in, taking requests in order, and turning faults into errors."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any

from websockets import CloseCode, ConnectionClosed

from leywarden import addresses, limits, piecewise
from leywarden.batches import Job
from leywarden.errors import Rejected, check_protocol
from leywarden.ledger.database import Damaged, LedgerError
from leywarden.live import answers, reading
from leywarden.live.client import Client
from leywarden.live.frames import framed_in_pieces
from leywarden.live.hub import Hub
from leywarden.live.room import Room
from leywarden.live.socket import Socket
from leywarden.logs import log
from leywarden.protocol.replies import Error, Reply
from leywarden.protocol.requests import Confirm, Hello, Pair, Request, Simulate, Submit
from leywarden.table.memory import Gist
from leywarden_rules.text import say


class Session:
    """Once signed in, it is an `Asker` of the hub's batches."""

    def __init__(self, hub: Hub, socket: Socket) -> None:
        self.hub = hub
        self.socket = socket
        self.client = Client(socket)
        self.room: Room | None = None
        self._request: Request | None = None  # the one under way
        self._idle: asyncio.Future[None] | None = None  # for a message that waits for that to end
        self._slow: set[asyncio.Task[object]] = set()
        self._simulation: asyncio.Task[object] | None = None

    async def run(self) -> None:
        hub, client = self.hub, self.client
        if len(hub.clients) >= limits.CONNECTIONS or hub.strangers[client.origin] >= limits.STRANGERS_PER_ORIGIN:
            self._reject("", Rejected("limit", say("The server has too many connections.")))
            return await client.close(CloseCode.TRY_AGAIN_LATER, "too many connections")
        hub.clients.add(client)
        try:
            if await self._sign_in():
                await self._serve()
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

    async def _sign_in(self) -> bool:
        strangers, origin = self.hub.strangers, self.client.origin
        strangers[origin] += 1
        deadline = asyncio.get_running_loop().time() + limits.SIGN_IN_SECONDS
        try:
            while not self.client.browser:
                async with asyncio.timeout_at(deadline):
                    message = await self.socket.recv(decode=False)
                self.socket.queued -= 1
                request = await reading.read_any(message, self.client.sections)
                if isinstance(request, Error):
                    self._send_error(request)
                    return False
                if not await self._answer(request, self._admit(request)):
                    return False
        except TimeoutError:
            self._reject("", Rejected("limit", say("The browser did not sign in in time.")))
            return False
        finally:
            strangers[origin] -= 1
            if not strangers[origin]:
                del strangers[origin]
        return True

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
                lambda: framed_in_pieces(answers.welcome(table, request.id)), size=len(table.memory.casters)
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

    async def _serve(self) -> None:
        """Takes the messages that could not be taken as they came."""
        self._rest()
        while True:
            try:
                message = await self.socket.recv(decode=False)
            finally:
                while not self.socket.ready:
                    self._idle = asyncio.get_running_loop().create_future()
                    await self._idle
            self.socket.queued -= 1
            self._take(message)

    def _take(self, message: bytes) -> None:
        """A connection's requests are answered one at a time."""
        self.socket.ready = None
        self.hub.batches.add(self, message)

    def _rest(self) -> None:
        self.socket.ready, self.client.kept_waiting, self._request = self._take, False, None
        if self._idle and not self._idle.done():
            self._idle.set_result(None)

    def begin(self, message: bytes) -> Job | None:
        try:
            tangled = piecewise.is_tangled(message)
            job = self._begin_tangled(message) if tangled else self._begin(reading.read(message, self.client.sections))
        except Exception as error:
            self.fail(error)
            return None
        if job is None:
            self._rest()
        return job

    async def _begin_tangled(self, message: bytes) -> Any:
        job = self._begin(await reading.read_any(message, self.client.sections))
        return job and await job

    def _begin(self, request: Request | Error) -> Job | None:
        client, room = self.client, self.room
        within_rate = client.within_rate()
        if not (room and client.browser):  # revoked
            return None
        if type(request) is Error:
            self._send_error(request)
        # A browser confirms each ruling only once, so a new confirmation is exempt from the rate limit.
        elif not (within_rate or (isinstance(request, Confirm) and request.through > room.table.acknowledged)):
            self._reject(getattr(request, "id", ""), Rejected("limit", say("Too many messages. Slow down.")))
        elif type(request) in answers.SLOW:
            self._answer_aside(room, request)
        else:
            self._request, client.kept_waiting = request, True
            return answers.answer(self.hub, room, client, request)
        return None

    def topic(self) -> str:
        request, room = self._request, self.room
        caster = room.table.memory.casters.get(request.actor) if room and type(request) is Submit else None
        return "" if caster is None else caster.state.system

    def end(self, result: answers.Answer) -> None:
        if not isinstance(result, Gist) and result is not None:
            try:
                self.client.send(result)
            except Exception as error:  # as for text that JSON cannot hold
                self._explain(self._request, error)
        self._rest()

    def fail(self, error: BaseException) -> None:
        self._explain(self._request, error)
        self._rest()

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

    async def _answer(self, request: Request, answering: Awaitable[Any]) -> bool:
        """Sends the reply, or an error. Returns False after an error."""
        try:
            reply = await answering
        except ConnectionClosed:
            raise
        except Exception as error:
            self._explain(request, error)
            return False
        if reply is not None:
            self.client.send(reply)
        return True

    def _explain(self, request: Request | None, error: BaseException) -> None:
        if isinstance(error, Rejected):
            rejected = error
        elif isinstance(error, Damaged):
            log.error("ledger damaged", cause=str(error), next="Stop the server and run `leywarden repair`.")
            message = say(
                "The ledger is damaged, so nothing changed. Stop the server, then double-click its launcher or run "
                "`leywarden repair`. Found: {cause}",
                cause=str(error),
            )
            rejected = Rejected("storage", message)
        elif isinstance(error, LedgerError):
            log.error("storage failed", cause=str(error))
            message = say("The server could not store this, so nothing changed: {cause}", cause=str(error))
            rejected = Rejected("storage", message)
        else:
            log.error("request failed", request=type(request).__name__, exc_info=error)
            rejected = Rejected("internal", say("The server met a fault and changed nothing. Its log has the details."))
        self._reject(getattr(request, "id", ""), rejected)

    def _reject(self, request_id: str, error: Rejected) -> None:
        self._send_error(Error(request_id, error.code, error.message))

    def _send_error(self, error: Error) -> None:
        self.hub.counts.errors[error.code] += 1
        self.client.send(error)
