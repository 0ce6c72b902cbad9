"""Cases on which the rules package and the Foundry module must agree. The module's tests read the same files."""

import json
from pathlib import Path

import pytest
from msgspec import convert

from leywarden_rules import simulated
from leywarden_rules.commands import Rest
from leywarden_rules.sheet import Sheet
from leywarden_rules.text import english, say
from leywarden_rules.views import Deltas

VECTORS = Path(__file__).parents[1] / "vectors"
SHEETS = json.loads((VECTORS / "sheet-changes.json").read_bytes())


@pytest.mark.parametrize("case", json.loads((VECTORS / "plurals.json").read_bytes()))
def test_a_plural_ending_follows_the_value_before_it(case):
    assert english(say(case["template"], **case["values"])) == case["expected"]


@pytest.mark.parametrize("case", SHEETS["cases"], ids=lambda case: case["name"])
def test_deltas_and_rests_change_a_sheet(case):
    start = SHEETS["start"] | case.get("start", {})
    fields = {
        "name": "Mira",
        "edition": case.get("edition", "2024"),
        "level": 5,
        "proficiency": 3,
        "abilities": dict.fromkeys(("str", "dex", "con", "int", "wis", "cha"), 10),
        "ability": "int",
        "slots": [[key, 1, start[key], most] for key, most in SHEETS["slots"].items()],
        "gear": [["arrows", "Arrows", "ammunition", start["arrows"]]],
        "uses": [["long:charges", "Charges", start["charges"], 7]],
    }
    uses = {f"long:{name}": change for name, change in case["deltas"].get("uses", {}).items()}

    before = convert(start | fields, Sheet)
    sheet = simulated.with_deltas(before, convert(case["deltas"] | {"uses": uses}, Deltas))
    # A ruling's deltas come from `difference`, so a change that it misses would never reach Foundry.
    assert simulated.with_deltas(before, simulated.difference(before, sheet)) == sheet
    if "rest" in case:
        sheet = simulated.before(sheet, Rest(length=case["rest"]))

    seen = {key: getattr(sheet, key) for key in start if key in Sheet.__struct_fields__}
    seen |= {slot.key: slot.value for slot in sheet.slots}
    seen |= {"arrows": sheet.gear[0].quantity, "charges": sheet.uses[0].value}
    assert seen == start | case["expected"]
