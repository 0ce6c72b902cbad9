"""An errand's connection: who may send what, and the answers."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from websockets import CloseCode, ConnectionClosed
from websockets.asyncio.server import ServerConnection

from leywarden import __version__, addresses, autostart, files, limits, pairing, protocol
from leywarden.errors import Rejected, check_protocol
from leywarden.keeping import jobs
from leywarden.ledger import access, database, queries
from leywarden.ledger.database import Damaged, LedgerError
from leywarden.live import answers, restoring
from leywarden.live.site import Site
from leywarden.logs import log
from leywarden.protocol import errands
from leywarden.protocol.errands import Answer, Errand
from leywarden.protocol.replies import Error
from leywarden.table import summaries
from leywarden_rules.text import say, slug

_decode = msgspec.json.Decoder(protocol.union_of(Errand)).decode
_FRAME_BYTES = 1 << 18


class _Versioned(msgspec.Struct):
    protocol: int


class Visit:
    def __init__(self, site: Site, socket: ServerConnection) -> None:
        assert socket.request
        self._site, self._hub, self._socket = site, site.hub, socket
        self._origin = socket.request.headers.get("Origin", "")

    async def run(self) -> None:
        with suppress(ConnectionClosed):
            try:
                await self._send(await self._answer(await self._first_message()))
                return
            except Rejected as error:
                rejected = error
            except TimeoutError:
                rejected = Rejected("limit", say("The server stopped waiting, and nothing changed. Try again."))
            except (LedgerError, OSError) as error:
                log.error("storage failed", cause=str(error))
                rejected = Rejected("storage", say("The server could not do this: {cause}", cause=str(error)))
            except ConnectionClosed:
                raise
            except Exception:
                log.exception("request failed", request="errand")
                rejected = Rejected("internal", say("The server met a fault. Its log has the details."))
            self._hub.counts.errors[rejected.code] += 1
            await self._send(Error("", rejected.code, rejected.message))
            await self._socket.close(CloseCode.POLICY_VIOLATION)

    async def _send(self, message: Answer | Error) -> None:
        await self._socket.send(msgspec.json.encode(message), text=True)

    async def _first_message(self) -> Errand:
        strangers = self._hub.strangers
        if strangers[self._origin] >= limits.STRANGERS_PER_ORIGIN or strangers.total() >= limits.CONNECTIONS:
            raise Rejected("limit", say("The server has too many connections."))
        strangers[self._origin] += 1
        try:
            return await self._receive(limits.SIGN_IN_SECONDS)
        finally:
            strangers[self._origin] -= 1
            if not strangers[self._origin]:
                del strangers[self._origin]

    async def _receive(self, seconds: float) -> Errand:
        message = await asyncio.wait_for(self._socket.recv(decode=False), seconds)
        try:
            check_protocol(msgspec.json.decode(message, type=_Versioned).protocol)
            errand: Errand = _decode(message)
        except queries.UNREADABLE as error:
            raise Rejected("malformed", say("The message cannot be read: {cause}", cause=str(error)[:300])) from error
        return errand

    async def _answer(self, errand: Errand) -> Answer:
        match errand:
            case errands.Inspect():
                return await self._inspect(errand)
            case errands.Claim():
                self._require_own_page()
                return errands.Claimed(await self._hub.pairing.claim(errand.code, self._origin))
            case errands.ListBackups():
                return await self._list_backups(await self._table_of(errand.token))
            case errands.Download():
                return await self._download(await self._table_of(errand.token))
            case errands.Restore():
                return await self._restore(errand, await self._table_of(errand.token))
            case errands.Survey():
                await self._require_owner(errand.token)
                return await self._survey(errand.autostart)
            case errands.MakeCode():
                await self._require_owner(errand.token)
                code = await self._hub.ledger.write(pairing.new_code, await self._key_for(errand))
                return errands.Code(code, limits.CODE_SECONDS)
            case errands.Stop():
                await self._require_owner(errand.token)
                # A moment later, so that the answer goes out first.
                asyncio.get_running_loop().call_later(0.1, self._site.stop.set)
                return errands.Finished()
        raise Rejected("invalid", say("There is nothing to choose from."))

    async def _table_of(self, token: str) -> str:
        """The id of the token's table, or "" for the owner."""
        browser = await self._hub.pairing.holder(token, self._origin)
        if browser.table == access.OWNER:
            self._require_own_page()
            return ""
        if table_id := (await self._hub.ledger.read(queries.table, browser.table)).id:
            return table_id
        raise Damaged("a table has no id.")  # and its browsers must not pass for the owner

    async def _require_owner(self, token: str) -> None:
        if await self._table_of(token):
            raise Rejected("forbidden", say("Only the server's owner can do that."))

    def _require_own_page(self) -> None:
        if not addresses.is_own_page(self._socket):
            raise Rejected("forbidden", say("All tables are shown only on the server's own computer, at localhost."))

    async def _inspect(self, errand: errands.Inspect) -> Answer:
        own = "" if addresses.is_proxied(self._socket) else errand.table
        table = await self._hub.pairing.inspect(errand.code, own, self._origin)
        if table is None:
            return errands.Opening("", "", False, "", answers.known_systems())
        room = await self._hub.use(table.key)
        self._hub.release(room)
        rules = room.table.rules
        return errands.Opening(table.id, table.name, table.practice, rules.system, answers.known_systems(rules.systems))

    async def _key_for(self, errand: errands.MakeCode) -> int | None:
        if not errand.table:
            return None if errand.for_others or self._site.shared else access.NEW_OR_OWN
        if table := await self._hub.ledger.read(queries.table_by_id, errand.table):
            return table.key
        raise Rejected("invalid", say("The server has no such table."))

    async def _survey(self, at_login: bool | None) -> Answer:
        site, entry = self._site, autostart.login_entry()
        if at_login:
            entry.write(site.login_command)
        elif at_login is not None:
            entry.remove()
        return errands.Overview(
            version=__version__,
            url=site.url,
            data=str(site.backups.ledger.parent),
            shared=site.shared,
            autostart=entry.exists(),
            tables=tuple(await self._hub.ledger.scan(summaries.of_all)),
        )

    async def _list_backups(self, table: str) -> Answer:
        backups = self._site.backups
        # The cause may name another group's table.
        problem = say("The server's own page says why.") if table and backups.problem else backups.problem
        return errands.BackupList(await asyncio.to_thread(backups.listing, table), backups.kept, problem)

    @contextmanager
    def _workplace(self, table: str) -> Iterator[Path]:
        """A scratch file. Each table has one at a time, so that one group cannot fill the disk."""
        if table in self._site.busy:
            raise Rejected("conflict", say("A download or a restore is under way. Finish or cancel that first."))
        self._site.busy.add(table)
        try:
            with files.scratch(self._site.backups.folder) as path:
                yield path
        finally:
            self._site.busy.discard(table)

    async def _run(self, job: jobs.CopyTable | jobs.ReadTables) -> jobs.Findings:
        async with self._site.copying:
            return await jobs.run(job)

    async def _download(self, table_id: str) -> Answer:
        table = await self._hub.ledger.read(queries.table_by_id, table_id)
        if table is None:
            raise Rejected("invalid", say("Open a table to download it."))
        self._site.backups.check_room(0)
        with self._workplace(table_id) as copy:
            await self._run(jobs.CopyTable(str(self._site.backups.ledger), str(copy), table_id))
            with copy.open("rb") as file:
                while frame := await asyncio.to_thread(file.read, _FRAME_BYTES):
                    await asyncio.wait_for(self._socket.send(frame), limits.FRAME_SECONDS)
        return errands.Downloaded(f"{slug(table.name)[:40] or 'leywarden'}-{time.strftime('%Y-%m-%d')}-table.sqlite")

    async def _restore(self, errand: errands.Restore, only: str) -> Answer:
        backups = self._site.backups
        with self._workplace(only) as sound:
            if errand.backup:
                source = await asyncio.to_thread(backups.find, errand.backup, only)
                backups.check_room(source.stat().st_size)
            else:
                source = sound.with_name("uploaded")
                await self._upload(source, errand.size)
            trusted = bool(errand.backup) or not only
            findings = await self._run(jobs.ReadTables(str(source), str(sound), only, trusted))
            offered = await self._offer(sound, findings)
            await self._send(errands.Restorable(offered))
            choice = await self._receive(limits.CHOICE_SECONDS)
            fit = {copy.held.id for copy in offered if not copy.problem}
            if not (isinstance(choice, errands.Choose) and choice.table in fit):
                raise Rejected("invalid", say("That table was not on offer."))
            async with self._site.restore_lock:
                await self._table_of(errand.token)  # the browser may have been revoked while it chose
                await restoring.restore(self._hub, backups, sound, choice.table)
        return errands.Finished()

    async def _upload(self, path: Path, size: int) -> None:
        if not size:
            raise Rejected("invalid", say("That file is empty."))
        if size > limits.TABLE_FILE_BYTES:
            most = limits.TABLE_FILE_BYTES >> 20
            raise Rejected("limit", say("That file is over {most} MB. Use `leywarden import` for it.", most=most))
        self._site.backups.check_room(3 * size)  # as it came, once it is checked, and in the ledger
        with path.open("wb") as file:
            while (left := size - file.tell()) > 0:
                frame = await asyncio.wait_for(self._socket.recv(decode=False), limits.FRAME_SECONDS)
                await asyncio.to_thread(file.write, frame[:left])

    async def _offer(self, sound: Path, findings: jobs.Findings) -> tuple[errands.TableCopy, ...]:
        def read() -> list[errands.TableSummary]:
            with database.reading(sound) as db:
                return summaries.of_all(db)

        present = {table.id: table for table in await self._hub.ledger.scan(summaries.of_all)}
        return tuple(
            errands.TableCopy(
                held=held,
                present=present.get(held.id),
                losses=tuple(findings.losses.get(held.id, ())),
                problem=findings.problems.get(held.id, ""),
            )
            for held in await asyncio.to_thread(read)
        )
