"""Reads casts as JSON, and prints the spell that a magic system finds in its draft for each."""

import sys
from dataclasses import replace

import msgspec

from leywarden_rules.commands import Cast
from leywarden_rules.engine import referee
from leywarden_rules.house_rules import HouseRules
from leywarden_rules.ruling.case import Case, CasterSnapshot
from leywarden_rules.srd.classes import new_sheet
from leywarden_rules.state import State
from leywarden_rules.systems.londolon import SYSTEM

seen = []
listening = replace(SYSTEM, cast=lambda *_: None, after_command=lambda r: seen.append(r.spell))
caster, rules = CasterSnapshot(new_sheet("Ana", "wizard", 20, sys.argv[1]), State(SYSTEM.id)), HouseRules({})
rules.system_named = lambda _: listening
for cast in msgspec.json.decode(sys.stdin.buffer.read(), type=list[Cast]):
    referee.decide(Case(cast, "ana", caster, {}, rules), lambda _: 1)
sys.stdout.buffer.write(msgspec.json.encode(seen))
