"""Generated bad messages: never a fault, no change unless one was valid, and all that is stored loads again."""

import asyncio
import copy
import itertools
import json
import os
from collections import Counter

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from leywarden import limits
from leywarden.ledger.records import Record, TableSnapshot
from leywarden.protocol import union_of
from leywarden.protocol.requests import Request
from leywarden_rules import house_rules, systems
from support.sockets import GM, PLAYER, Site, cast, hurt, sheet

ODD_VALUES = [
    *(None, True, False, 0, 1, -1, 2, 9, 20, 100, 101, 10**6, -(10**6), 10**6 + 1, 2**53, -(2**53), 2**63, 10**400),
    *(0.5, 1e308, float("nan"), "", " ", "\x00", "\ud800", "ß\U0001f525", "{name}", "x" * 256, "x" * 2000, "1/0"),
    *("ilsa", "none", "hp", "pool", [], [[]], [0, 0], [[0, 0]], [None], [""], {}, {"": {}}, {"a": None}),
]
_fresh = itertools.count()


def examples(count):
    return settings(
        max_examples=count * int(os.environ.get("FUZZ_SCALE", "1")),
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


class Bench:
    """One server for many examples."""

    def __init__(self, data, system):
        self.runner, self.site, self.system = asyncio.Runner(), Site(data), system
        self.runner.run(self.site.start(face=lambda size: next(_fresh) * 7 % size + 1))
        self.answers = Counter()
        self.gm = self.runner.run(self.site.table(system))

    async def valid_messages(self):
        """Each would be accepted now."""
        gm = self.gm
        await gm.ask("configure", by=GM, document={"system": self.system})
        await gm.play({"kind": "enrol"}, "ilsa", confirmed=max(gm.numbers()), sheet=sheet())
        ruling = await gm.play(cast("fireball"))
        mine = sheet(applied=ruling["number"], temp_hp=1, gear=[["g", "Dagger", "melee", 1]], extra_points=1)
        mine["rolls"]["check.int"] = {"flat": 1, "dice": [[1, 4]], "advantage": 1}
        target = {"actor": "orc", "name": "Orc", "ac": 12, "perception": 10, "distance": 5}
        asked = {"by": GM, "actor": "ilsa", "sheet": mine, "time": 6}
        played = [cast(spell, targets=[target], observers=[target]) for spell in ("mage-armor", "scorching-ray")]
        played += [{"kind": "act", "action": action.id, "about": 0} for action in systems.get(self.system).actions]
        for command in played:
            form = (await gm.ask("quote", command=command, **asked))["form"]
            command["options"] = {field["key"]: field["value"] for field in form.get("fields", [])}
        commands = [
            *played,
            {"kind": "rest", "length": "long", "minutes": 480},
            {"kind": "damage", "amount": 9, "attack": True, "dice": [[6, 3]]},
            {"kind": "heal", "amount": 9},
            {"kind": "clock", "ended": "ilsa", "started": "ilsa"},
            {"kind": "trigger", "effect": "x", "event": "removed"},
            {"kind": "sync"},
            {"kind": "enrol", "system": self.system},
            hurt() | {"set": {"pool": 1, "temp_hp": 2}, "end": [], "begin": {"label": "Hex", "rounds": 2}},
        ]
        amend = {"type": "amend", "by": GM, "ruling": ruling["root"], "revision": ruling["number"], "reason": "why"}
        overrides = []
        for action in ruling["controls"]:
            preview = await gm.amend(ruling, action, preview=True)
            values = {field["key"]: field["value"] for field in preview["fields"]}
            overrides.append(amend | {"action": action, "values": values, "preview": False})
        defaults = [(key, each["default"]) for key, each in house_rules.schema(self.system)["properties"].items()][::4]
        effect = {"id": "e", "spell": "bless", "caster": "ilsa", "level": 1, "bonus": 2.5}
        applied = {"number": ruling["number"], "actor": "ilsa", "deltas": {"hp": -1, "slots": {"spell1": 1}}}
        return [
            *({"type": "submit", "command": each, "unsettled": False, **asked} for each in commands),
            *({"type": "quote", "command": each, **asked, "by": PLAYER} for each in played[:3]),
            *overrides,
            *({"type": "configure", "by": GM, "document": {self.system: {k: v}}} for k, v in defaults),
            {"type": "configure", "by": GM, "toml": "[all.caster.Ilsa]\nhold_all = true", "system": self.system},
            {"type": "confirm", "through": ruling["number"], "applied": [applied]},
            {"type": "overlap", "effects": [effect, effect | {"id": "f"}]},
            {"type": "history", "before": 9, "search": "fire", "actor": "ilsa", "limit": 5},
            {"type": "fetch", "rulings": [1]},
            {"type": "upload", "piece": 0, "data": "MS0yLEZyb2dz"},
            {"type": "readtable", "sizes": [9], "layout": {"headings": [], "columns": ["range", "text"]}},
            {"type": "browsers", "revoke": "nobody"},
            {"type": "spellbook", "actor": "ilsa"},
        ]

    async def up_to_date(self, message):
        """Or the first message to be accepted would make all the others stale."""
        if "sheet" in message:
            message["sheet"]["applied"] = (await self.gm.casters())[0]["update"]["previous"]
        if "revision" in message:
            message["revision"] = (await self.gm.ask("fetch", rulings=[message["ruling"]]))["rulings"][0]["number"]
        return message

    async def check(self, frame, *, text=None):
        gm, site = self.gm, self.site
        count = "SELECT (SELECT count(*) FROM rulings), (SELECT count(*) FROM applied), max(confirmed) FROM tables"
        before, start = site.sql(count), len(gm.heard)
        await gm.socket.send(frame, text=text)
        try:
            request = msgspec.json.decode(frame, type=union_of(Request))
        except (msgspec.DecodeError, UnicodeDecodeError):
            request = None
        if hasattr(request, "id"):
            await gm.hears(lambda message: message.get("id") == request.id, start)
        await gm.ask("ping")
        errors = [message for message in gm.heard[start:] if message["type"] == "error"]
        assert not {"internal", "storage"} & {error["code"] for error in errors}, frame
        if request is None:
            assert [error["code"] for error in errors] in (["malformed"], ["limit"])
        if errors:
            assert site.sql(count) == before
        self.answers.update(message.get("code", message["type"]) for message in gm.heard[start:])
        await gm.confirm(max(gm.numbers()))
        assert len(await gm.casters()) >= 1
        del gm.heard[:start]
        gm.heard.append({"type": "ruled", "ruling": {"number": gm.through}})

    async def finish(self):
        casters = await self.gm.casters()
        assert self.gm.socket.close_code is None
        for kind in ("csv", "recap", "player-recap", "rules"):
            await self.gm.export(kind)
        await self.site.restart()
        for table, kind in (("rulings", Record), ("snapshots", TableSnapshot)):
            for (body,) in self.site.sql(f"SELECT body FROM {table}"):
                msgspec.json.decode(body, type=kind)
        assert await (await self.site.join(self.gm.token)).casters() == casters


@pytest.fixture
def bench(tmp_path, request, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGES_PER_SECOND", 10**9)
    bench = Bench(tmp_path, getattr(request, "param", "veylantia"))
    yield bench
    bench.runner.run(bench.site.stop())
    bench.runner.close()


def places(value):
    """Every (container, key) within a message."""
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def mutated(message, chance):
    message = copy.deepcopy(message) | ({} if message["type"] == "confirm" else {"id": f"fuzz-{next(_fresh)}"})
    for _ in range(chance.choice((1, 1, 2, 3))):
        # A sheet has most of a message's places, so the command gets an equal share.
        part = message.get(chance.choice(("command", "values", "document", "sheet")))
        container, key = chance.choice([*places(part)] or [*places(message)])
        alike = [value for value in ODD_VALUES if type(value) is type(container[key])]
        if chance.random() < 0.1:
            del container[key]
        else:
            container[key] = copy.deepcopy(chance.choice(alike if alike and chance.random() < 0.7 else ODD_VALUES))
    return json.dumps(message).encode()


@pytest.mark.parametrize("bench", systems.SHIPPED, indirect=True)
def test_mutated_messages(bench):
    @examples(6)
    @given(st.randoms(use_true_random=True))
    def run(chance):
        for _ in range(4):
            for message in chance.sample(bench.runner.run(bench.valid_messages()), 8):
                fresh = bench.runner.run(bench.up_to_date(message))
                bench.runner.run(bench.check(mutated(fresh, chance), text=True))

    run()
    assert min(bench.answers["ruled"], bench.answers["malformed"]) >= 10, bench.answers
    bench.runner.run(bench.finish())


def test_random_and_damaged_bytes_in_binary_frames(bench):
    whole = [json.dumps(each | {"id": "bytes"}).encode() for each in bench.runner.run(bench.valid_messages())]

    @examples(200)
    @given(st.sampled_from([b"", *whole]), st.integers(0, 2000), st.integers(0, 4), st.binary(max_size=12))
    def run(message, place, cut, noise):
        place %= len(message) + 1
        bench.runner.run(bench.check(message[:place] + noise + message[place + cut :]))

    run()
    bench.runner.run(bench.finish())


async def test_a_text_frame_that_is_not_utf8_is_malformed(gm):
    await gm.socket.send(b'{"type":"ping","id":"\xff"}', text=True)

    assert (await gm.hears(lambda message: message["type"] == "error"))["code"] == "malformed"


@pytest.mark.parametrize("odd", ["", "\x00", "\ud800", "ß\U0001f525", "x" * 257, 10**400, None])
async def test_odd_values_before_signing_in(site, odd):
    for kind, fields in (
        ("pair", {"code": odd, "label": odd}),
        ("hello", {"token": odd, "role": "foundry", "protocol": 2}),
    ):
        stranger = await site.connect()
        await stranger.send(kind, id="odd", **fields)

        assert await stranger.closed() == 1008
        assert stranger.heard[0]["code"] in ("malformed", "not-paired")
