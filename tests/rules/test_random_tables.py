"""Rolling on a GM's table: faces with no row, rows that are other tables, and dice with a bonus."""

import pytest
from msgspec.structs import replace

from leywarden_rules import house_rules
from leywarden_rules.commands import Act
from leywarden_rules.engine.forecast import quote
from leywarden_rules.engine.referee import decide
from leywarden_rules.house_rules import RuleError
from leywarden_rules.house_rules.files import from_toml, to_toml
from leywarden_rules.ruling.case import Case, CasterSnapshot, Tweaks
from leywarden_rules.srd.classes import new_sheet
from leywarden_rules.state import State
from leywarden_rules.text import english


def row(low, high, text, **keys):
    return {"low": low, "high": high, "text": text, **keys}


GRAVE = {"rows": [row(1, 1, "Fire", damage="12"), row(3, 4, "Smoke")], "roll_again": True}
SEVERITY = {"rows": [row(1, 2, "Grave", table=GRAVE), row(3, 7, "Moths"), row(10, 10, "Ice", damage="4")]}
SEVERITY["roll_again"] = True


def surge(table, **tweaks):
    caster = CasterSnapshot(new_sheet("Ilsa", "wizard", 5), State("londolon"))
    rules = house_rules.check({"londolon": {"surge_table": table}})
    return replace(Case(Act("surge"), "ilsa", caster, {"ilsa": caster}, rules), tweaks=Tweaks(**tweaks))


def play(case, *dice):
    """Each die is (the size that must be asked for, its face)."""
    left = list(dice)

    def face(size):
        expected, shown = left.pop(0)
        assert size == expected
        return shown

    decision = decide(case, face)
    assert not left
    return decision


def lines(decision):
    return [(english(each.text).removeprefix("Wild magic surge: "), each.total) for each in decision.card.rows]


def test_a_blank_face_is_rolled_again_and_a_row_leads_to_its_table():
    decision = play(surge(SEVERITY), (10, 8), (10, 2), (4, 2), (4, 1))

    again = "this face has no row, so it is rolled again."
    assert lines(decision) == [(again, 8), ("Grave", 2), (again, 2), ("Fire", 1), ("Damage taken", 12)]
    assert decision.changes[0].deltas.hp == -12


def test_a_run_of_blank_faces_ends_with_a_roll_among_the_others():
    decision = play(surge(SEVERITY), *[(10, 9)] * 10, (8, 8))

    assert lines(decision)[10] == ("Ice", 8)


def test_the_odds_leave_blank_faces_out():
    odds = quote(surge(SEVERITY)).odds

    assert (odds.expected_harm, odds.worst_harm) == (pytest.approx(2 / 8 * 1 / 3 * 12 + 1 / 8 * 4), 12)


def test_tables_five_deep_survive_an_export():
    table = GRAVE
    for _ in range(5):
        table = {"rows": [row(1, 1, "Deeper", table=table)]}
    document = {"londolon": {"caster": {"Ilsa": {"spell": {"shield": {"surge_table": table}}}}}}

    assert house_rules.check(from_toml(to_toml(house_rules.check(document).document))).document == document


def test_a_gm_can_pick_a_row_of_an_inner_table():
    [field] = play(surge(SEVERITY), (10, 10)).random_tables

    assert [english(choice.label) for choice in field.choices] == ["Grave: Fire", "Grave: Smoke", "Moths", "Ice"]
    assert field.value == "4"
    assert play(surge(SEVERITY, rows={field.key: 1})).changes[0].deltas.hp == -12


@pytest.mark.parametrize(("damage", "bonus", "taken", "mean"), [("2D4 + 2", 2, 5, 7), ("2d4-4", -4, 0, 20 / 16)])
def test_dice_may_have_a_bonus(damage, bonus, taken, mean):
    case = surge({"rows": [row(1, 1, "Fire", damage=damage)]})
    decision = play(case, (1, 1), (4, 1), (4, 2))

    assert (decision.card.rows[1].bonus, decision.card.rows[1].total) == (bonus, taken)
    assert decision.changes[0].deltas.hp == -taken
    assert quote(case).odds.expected_harm == pytest.approx(mean)


def test_a_long_text_is_read_out_whole_and_as_written():
    text = "All creature(s) glow. " * 500
    decision = play(surge({"rows": [row(1, 1, text, rounds=1)]}), (1, 1))

    assert lines(decision) == [(text, 1)]
    assert len(english(decision.random_tables[0].choices[0].label)) == 200


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([row(1, 1, "A"), row(3, 3, "B")], "row 2: there is a gap before it, as no row covers 2"),
        ([row(1, 1, "A", table={"rows": [row(2, 2, "B")]})], "row 1: row 1: there is a gap before it"),
        ([row(1, 1, "A", table={"rows": []})], "row 1: the table that it leads to has no rows"),
        ([row(1, 1, "A", table=GRAVE, damage="2")], "row 1: it leads to another table"),
        (
            [row(1, 1, "A", damage="lots")],
            'row 1: damage: it must be a number, or dice such as 2d6 or 2d6+2, not "lots"',
        ),
        ([row(1, "", "A")], "row 1: high: it must be a whole number from 1 to 10,000, not empty"),
        ([row(1, 1, "A", effect="explode")], 'row 1: "explode" is not an effect of this table; it has none'),
        ([row(1, 1, "A", damge="2")], 'row 1: there is no "damge" (did you mean "damage"?)'),
        ([{"low": 1, "text": "A"}], "row 1: it needs high"),
    ],
)
def test_a_mistake_is_named_with_its_row(rows, message):
    with pytest.raises(RuleError) as refusal:
        surge({"rows": rows})

    assert str(refusal.value).startswith(f"londolon.surge_table: {message}")
