"""A table on a real ledger file, with the lease holder's part played on simulated sheets."""

import random
from contextlib import asynccontextmanager
from functools import partial
from itertools import count

import pytest
from msgspec.structs import replace

from leywarden.errors import Rejected
from leywarden.ledger import queries
from leywarden.ledger.store import Ledger
from leywarden.protocol.replies import Ruled
from leywarden.protocol.requests import Amend, Applied, Configure, Confirm, Quote, Submit, User
from leywarden.scenario.format import GEAR
from leywarden.table import amending, configuring, exports, submitting
from leywarden.table.memory import Gist
from leywarden.table.table import Table
from leywarden_rules import simulated, srd
from leywarden_rules.commands import Act, Cast, Enrol, Rest, Sync
from leywarden_rules.engine import panels
from leywarden_rules.sheet import KnownSpell
from leywarden_rules.srd.classes import new_sheet

GM = User("gm", "Gwen", gm=True)
OTHER_GM = User("gm2", "Hal", gm=True)
PLAYER = User("player", "Pia", gm=False)
ANA, BO = "Actor.ana", "Actor.bo"
SPELLS = (
    *("fire-bolt", "light", "magic-missile", "mage-armor", "shield", "identify", "burning-hands"),
    *("acid-arrow", "invisibility", "fireball", "fly"),
)


def caster(name="Ana", class_id="wizard", level=5, edition="2014", spells=SPELLS, **changes):
    """By default a wizard with Intelligence 16, Constitution 14 and 30 hit points."""
    sheet = new_sheet(name, class_id, level, edition, {"int": 16, "wis": 16, "cha": 16, "con": 14})
    known = tuple(KnownSpell(s.id, s.name, s.level) for s in (srd.find(each, edition) for each in spells))
    return replace(sheet, **{"hp": 30, "max_hp": 30, "gear": GEAR, "spells": known} | changes)


def cast(spell, options=None, **fields):
    return Cast(srd.find(spell, "2014"), options or {}, **fields)


@asynccontextmanager
async def rejected(code, match=None):
    with pytest.raises(Rejected, match=match) as caught:
        yield
    assert caught.value.code == code


class Game:
    def __init__(self, folder, seed):
        self.folder = folder
        self.sheets = {}  # as Foundry has them
        self.heard = []  # every ruling that was published
        self.records = []
        self.latest = {}  # by root
        self.loaded = {}  # faces still to come, by die size
        self.confirms = True
        self.last_request = None
        self._applied = []
        self._random = random.Random(seed)
        self._ids = map(str, count(1))

    @classmethod
    @asynccontextmanager
    async def open(cls, folder, system, *, practice=False, seed=0, party=None, **rules):
        """Without a folder the ledger is in memory. `rules` are the system's settings."""
        game = cls(folder, seed)
        game.ledger = Ledger(folder)
        try:
            await game._load(await game.ledger.write(queries.add_table, "game", "Game", practice=practice))
            await game.configure({"system": system, system: rules})
            for actor, sheet in (party or {ANA: caster(), BO: caster("Bo")}).items():
                await game.enrol(actor, sheet)
            yield game
        finally:
            game.ledger.close()

    async def resume(self, ledger):
        """Take over the first table of a ledger that another process wrote."""
        self.ledger = ledger
        await self._load(await ledger.read(queries.table, 1))
        self.sheets = {caster.actor: caster.sheet for caster in self.table.casters()}
        self._ids = map(str, count(10**6))

    async def _load(self, info):
        self.table = await Table.load(self.ledger, info, self._face)
        self.table.announcer = lambda record, ruled: partial(self._apply, record, ruled)

    async def reload(self):
        if self.folder:
            self.ledger.close()
            self.ledger = Ledger(self.folder)
        await self._load(self.table.info)

    def reseed(self, seed):
        self._random.seed(seed)

    def _face(self, size):
        return self.loaded[size].pop(0) if self.loaded.get(size) else self._random.randint(1, size)

    def _apply(self, record, ruled):
        self.heard.append(ruled.ruling)
        self.records.append(record)
        self.latest[record.root] = record
        for update, part in zip(ruled.ruling.updates, record.parts, strict=True):
            sent = update.deltas or simulated.NO_DELTAS
            before = simulated.with_effects(self.sheets[part.actor], part.before, part.after.state)
            after = simulated.with_deltas(before, sent)
            self.sheets[part.actor] = replace(after, applied=record.number)
            if (really := simulated.difference(before, after)) != sent:
                self._applied.append(Applied(record.number, part.actor, really))

    async def confirm(self):
        applied, self._applied = tuple(self._applied), []
        if not self.table.info.practice:
            await self.table.confirm(Confirm(self.table.memory.head, applied))

    async def send(self, request, **dice):
        """`dice` are the next faces, as in d20=[15]."""
        self.loaded = {int(die[1:]): list(faces) for die, faces in dice.items()}
        self.last_request = request
        if isinstance(request, Configure):
            reply = await configuring.configure(self.table, request)
        else:
            handle = submitting.submit if isinstance(request, Submit) else amending.amend
            reply = await handle(self.table, request, has_lease=True)
        if isinstance(reply, Gist):
            reply = Ruled(request.id, next(each for each in reversed(self.heard) if each.number == reply.number))
        assert not any(self.loaded.values()), f"faces were not used: {self.loaded}"
        if self.confirms:
            await self.confirm()
        return reply

    async def configure(self, document, by=GM):
        return await self.send(Configure(next(self._ids), by, document))

    async def enrol(self, actor, sheet, system=""):
        self.sheets[actor] = sheet
        await self.send(Submit(next(self._ids), GM, actor, Enrol(system), sheet))

    async def do(self, command, actor=ANA, *, by=GM, visibility="public", time=None, unsettled=False, **dice):
        """Gives the record, or None if nothing changed."""
        if actor and isinstance(command, Rest):
            self.sheets[actor] = simulated.before(self.sheets[actor], command)
        request = Submit(next(self._ids), by, actor, command, self.sheets.get(actor), time, visibility, unsettled)
        reply = await self.send(request, **dice)
        return self.latest[reply.ruling.root] if isinstance(reply, Ruled) else None

    async def act(self, action, actor=ANA, **options):
        record = await self.do(Act(action, options), actor)
        return await self.amend(record, "approve") if record.outcome == "held" else record

    async def edit(self, actor=ANA, **changes):
        """The sheet changes in Foundry, as when an arrow hits."""
        self.sheets[actor] = replace(self.sheets[actor], **changes)
        await self.do(Sync(), actor)

    def amendment(self, record, action, values=None, by=GM, **fields):
        fields = {"revision": self.latest[record.root].number, "actor": record.actor} | fields
        return Amend(next(self._ids), by, record.root, action, values=values or {}, **fields)

    async def amend(self, record, action, values=None, *, dice=None, **fields):
        await self.send(self.amendment(record, action, values, **fields), **(dice or {}))
        return self.latest[record.root]

    async def preview(self, record, action, values=None, **dice):
        return await self.send(self.amendment(record, action, values, preview=True), **dice)

    async def quote(self, command, actor=ANA, by=PLAYER):
        return await submitting.quote(self.table, Quote(next(self._ids), by, actor, command, self.sheets[actor]))

    async def export(self, name):
        return await self.ledger.read(exports.stretch, self.table.info.key, 1, exports.FORMATS[name])

    def state(self, actor=ANA):
        return self.table.memory.casters[actor].state

    def now(self, *keys, actor=ANA):
        """Gauges and fields of the sheet by name: one value, or a tuple of them."""
        memory, sheet = self.table.memory, self.sheets[actor]
        values = panels.readout(actor, replace(memory.casters[actor], sheet=sheet), self.table.rules, memory.time)
        values |= sheet.abilities | {slot.key: slot.value for slot in sheet.slots}
        found = tuple(values[key] if key in values else getattr(sheet, key) for key in keys)
        return found if len(found) > 1 else found[0]

    def world(self):
        """All that a ruling can change."""
        return {actor: (replace(sheet, applied=0), self.state(actor)) for actor, sheet in self.sheets.items()}
