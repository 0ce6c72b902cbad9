import csv
import io
import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leywarden_rules.house_rules import RuleError
from leywarden_rules.mechanics.tables import RandomTable, TableRow
from leywarden_rules.systems.londolon.settings import WILD_SURGES
from leywarden_rules.table_import import read
from leywarden_rules.table_preview import TableLayout

GOOSE_AND_RAIN = [(1, 4, "A goose, angry"), (5, 6, "Rain; thunder")]


def table_of(preview):
    if preview.problems:
        assert preview.table is None
        raise RuleError("; ".join(preview.problems))
    return msgspec.convert(preview.table, RandomTable)


def from_csv(text, **layout):
    return table_of(read([text], TableLayout(**layout), effects=["drain"]))


def from_roll_table(*tables, **layout):
    return table_of(read([json.dumps(table) for table in tables], TableLayout(**layout)))


def spans(table):
    return [(row.low, row.high, row.text) for row in table.rows]


def roll_table(formula, *ranges):
    return {"formula": formula, "results": [{"range": list(faces), "description": "Something"} for faces in ranges]}


@pytest.mark.parametrize(
    "text",
    [
        'range,text\n1-4,"A goose, angry"\n5-6,Rain; thunder\n',
        'Range;Text\r\n1-4;A goose, angry\r\n5-6;"Rain; thunder"\r\n',
        "ROLL\tEFFECT\r1-4\tA goose, angry\r5-6\tRain; thunder",
        'd6,Result\n01\u201304,"A goose, angry"\n05 - 06,Rain; thunder',
        'sep=;\nd6;Effect\n1-4;A goose, angry\n5-6;"Rain; thunder"',
        '1-4,"A goose, angry"\n5-6,Rain; thunder',
        "1-4, A goose, angry\n5 to 6, Rain; thunder",
        "1-4 A goose, angry\n5-6. Rain; thunder",
        "# Surges\n\n| d6 | Effect |\n|:--|--|\n| **1-4** | A goose, angry |\n| 5-6 | Rain; thunder |\n\nAsk first.",
        "d6\nEffect\n1-4\nA goose, angry\n\n5-6\n\nRain; thunder\n",
        "- 1-4: A goose,\n  angry\n- 5-6: Rain; thunder\n\nFrom my notes",
        'd6,Kind,Result\n1-4,Minor,"A goose, angry"\nMajor ones,,\n5-6,Major,Rain; thunder',
        "My surges\n1-4 A goose, angry\n5-6 Rain; thunder",
        'Surges, second draft,,\n,,\n,Roll,Effect,\n,1-4,"A goose, angry",\n,,,\n,5-6,Rain; thunder,\n,,,',
        'Effect\nRoll,,Effect\n1-4,,"A goose, angry"\n5-6,,Rain; thunder',
        'Würfel;Wirkung\n1-4;A goose, angry\n5-6;"Rain; thunder"',
        'Text,High,Low\n"A goose, angry",4,1\nRain; thunder,6.0,5.0',
        '1,4,"A goose, angry"\n5,6,Rain; thunder',
        'Result,Effect,Notes\n5-6,Rain; thunder,\n1-4,"A goose, angry",for the farm',
        'Weight,Text\n4,"A goose, angry"\n2,Rain; thunder',
        'Roll,Effect\n1-4,"A goose, angry"\nRoll,Effect\n5-6,Rain; thunder',
        'Roll,Effect\n\'1-4,"A goose, angry"\n="5-6",Rain; thunder',
    ],
)
def test_every_way_of_saving_one_table_reads_the_same(text):
    assert spans(from_csv(text)) == GOOSE_AND_RAIN


@pytest.mark.parametrize("above", ["", "Effect\n", "My surges\n\n", "My surges\ntext\n"])
def test_rows_without_ranges_are_numbered_in_order(above):
    table = from_csv(f"{above}A goose, angry\nRain\nHail, sleet, snow\n")

    assert spans(table) == [(1, 1, "A goose, angry"), (2, 2, "Rain"), (3, 3, "Hail, sleet, snow")]


@pytest.mark.parametrize(
    ("first", "last", "faces"),
    [("01-96", "97-00", (97, 100)), ("1-99", "00", (100, 100)), ("1-99", "0", (100, 100)), ("1-9", "0", (10, 10))],
)
def test_zeros_are_the_top_of_the_die(first, last, faces):
    assert spans(from_csv(f"{first},Rain\n{last},Hail"))[1] == (*faces, "Hail")


@pytest.mark.parametrize("header", ["", "Roll,Name,Effect\n", "Roll,Effect,Description\n"])
def test_a_name_may_stand_before_the_text(header):
    assert from_csv(f"{header}1-2,Goose,It blames you.").rows == (TableRow(1, 2, "It blames you.", "Goose"),)


def test_an_effect_in_prose_beside_a_description_is_kept():
    table = from_csv("Name,Description,Effect\nGoose,It blames you.,Lose 1 turn.")

    assert table.rows == (TableRow(1, 1, "It blames you. Lose 1 turn.", "Goose"),)


def test_automation_columns_are_read_as_people_type_them():
    table = from_csv(
        "Roll,Text,Damage,Healing,Temp HP,Points,Exhaustion,Condition,Rounds,Until,Effect\n"
        "1,Ouch,D6,-,,\u22122,+1,Blinded,10.0,Long rest,drain\n"
        "2,Ahh,0,2d4,5"
    )

    assert table.rows == (
        TableRow(1, 1, "Ouch", "", "1d6", "", "", -2, 1, "blinded", 10, "long-rest", "drain"),
        TableRow(2, 2, "Ahh", healing="2d4", temp_hp="5"),
    )


@pytest.mark.parametrize("delimiter", ",;\t")
def test_the_shipped_table_survives_a_spreadsheet(delimiter):
    saved = io.StringIO()
    writer = csv.writer(saved, delimiter=delimiter)
    keys = TableRow.__struct_fields__[: TableRow.__struct_fields__.index("table")]
    writer.writerow(keys)
    writer.writerows([getattr(row, field) for field in keys] for row in WILD_SURGES.rows)

    assert from_csv(saved.getvalue()) == WILD_SURGES


def test_quoted_text_keeps_its_lines():
    assert from_csv('1,"A ""goose"".\r\nIt stays."\r\n2,Rain').rows[0].text == 'A "goose".\nIt stays.'


@pytest.mark.parametrize("date", ["4-Jan", "Jan-04", "01. Apr", "1/4/2027", "2027-01-04", "04.01.2027", "1/4", "46391"])
@pytest.mark.parametrize("header", ["Roll;Effect", "", "Würfel;Wirkung"])
def test_a_range_turned_into_a_date_is_named(header, date):
    with pytest.raises(RuleError, match=rf'line 2: "{date}" .* turned into a date'):
        from_csv(f"{header}\n{date};Goose\n5-20;Rain")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no table rows"),
        ("Roll,Effect\n", "no table rows"),
        ('1-4,"Two\nlines"\n\n7-8,Rain', "line 4: there is a gap before it, as no row covers 5-6"),
        ("2-4,Goose", "line 1: there is a gap before it, as no row covers 1"),
        ("d100,Effect\n1-96,Goose", "line 2: there is a gap after it, as no row covers 97-100"),
        ("1-4,Goose\n4-8,Rain", "line 2: it overlaps line 1 at 4"),
        ("1-4,Goose\n8-5,Rain", "line 2: the range 8-5 runs backwards"),
        ("d4,Effect\n1-6,Goose", "line 2: d4 cannot roll 6"),
        ("1-9000,Goose\n9001-10000,Duck\n10000,Swan", "line 3: it overlaps line 2 at 10000"),
        ("roll,text" + ",x" * 20_000 + "\n1,Goose", "more than 100 columns"),
        ("1,Goose\n" * 20_001, "more than 10,000 rows"),
        ("Roll,Effect\n1-4,Goose\n5+,Rain", r'line 3: "5\+" is not a range'),
        ("Roll,Effect\n1-4,Goose\n,Rain", "line 3: the range is missing"),
        ("Roll,Effect\n1-4,Goose\n5,", "line 3: the row has no text"),
        ('Roll,Effect\n1,"Goose\n2,Rain', "line 2: a cell that opens with a quote"),
        ("Roll,Text,Damge\n1,Goose,lots", "line 2: damage: it must be a number, or dice"),
        ("Roll,Text,Rounds\n1,Goose,1 minute", "line 2: rounds: it must be a whole number"),
        ("Roll,Text,Exhaustion\n1,Goose,7", "line 2: exhaustion: it must be a whole number from -6 to 6"),
        ("Roll,Text,Condition\n1,Goose,blind", 'line 2: condition: .*did you mean "blinded"'),
        ("Roll,Text,Damage\n1,Goose, angry,2", "line 2: it has more cells than there are columns"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(text, message):
    with pytest.raises(RuleError, match=message):
        from_csv(text)


def test_a_header_of_several_dice_keeps_their_odds():
    assert spans(from_csv("2d6,Effect\n2,Goose\n3-11,Rain\n12,Hail")) == [
        (1, 1, "Goose"),
        (2, 35, "Rain"),
        (36, 36, "Hail"),
    ]


def test_roll_tables_of_either_format_become_plain_text():
    markup = (
        "<p>You meet @UUID[Compendium.dnd5e.monsters.Actor.x]{a <b>goose</b>} &amp; fall &amp;Reference[prone].</p>"
        "<p>Take&nbsp;[[/damage 2d6 type=fire]] damage for [[/r 1d4]] rounds.</p>"
    )
    results = [
        {"range": [3, 3], "text": "Rain <em>falls</em>"},
        {"range": [1, 2], "name": "Goose", "description": markup},
        {"range": [4, 4], "name": "Potion of Healing", "description": "", "type": "document"},
    ]

    assert from_roll_table({"formula": "1d4", "results": results}).rows == (
        TableRow(1, 2, "You meet a goose & fall prone.\nTake 2d6 fire damage for 1d4 rounds.", "Goose"),
        TableRow(3, 3, "Rain falls"),
        TableRow(4, 4, "Potion of Healing"),
    )


@pytest.mark.parametrize(
    ("formula", "ranges", "faces"),
    [
        ("2d6", [(2, 6), (7, 7), (8, 12)], [15, 6, 15]),
        ("1d8 + 1d12", [(2, 2), (3, 20)], [1, 95]),
        ("d6-1", [(0, 1), (2, 5)], [2, 4]),
        ("", [(1, 3), (4, 4)], [3, 1]),
        ("1d5", [(1, 3), (4, 4)], [3, 1]),
        ("1d10001", [(1, 9999), (10_000, 10_000)], [9999, 1]),
        ("2d6", [(1, 3), (12, 20)], [3, 1]),
        ("1d4", [(1, 4), (5, 6)], [4]),
        ("6d6", [(6, 20), (22, 36)], [1, 1]),
    ],
)
def test_a_formula_keeps_its_true_odds(formula, ranges, faces):
    assert [row.high - row.low + 1 for row in from_roll_table(roll_table(formula, *ranges)).rows] == faces


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"name": "An actor"}, "not a RollTable"),
        ({"results": [{"text": "Goose"}]}, "result 1: it has no range"),
        (roll_table("6d6", (6, 6), (7, 36)), '"6d6" cannot be kept: its dice fall in more than 10,000 ways'),
        (roll_table("2d20kh", (1, 20)), '"2d20kh" cannot be kept'),
        (roll_table("1d20 + @prof", (1, 26)), "cannot be kept"),
        (roll_table("1d4", (5, 6)), "1d4 cannot roll any result"),
        ({"results": [{"range": [1, 1], "text": "x" * 20_001}]}, "result 1: its text has 20,001 characters"),
    ],
)
def test_a_bad_roll_table_is_refused_with_its_cause(data, message):
    with pytest.raises(RuleError, match=message):
        from_roll_table(data)


def test_a_list_whose_first_line_alone_is_no_sentence_has_a_heading():
    text = "Omens of the marsh\nFrogs fall silent.\nA light bobs, far off.\nMist rises."

    assert [row.text for row in from_csv(text).rows] == ["Frogs fall silent.", "A light bobs, far off.", "Mist rises."]
    assert from_csv(text, headings=()).rows[0].text == "Omens of the marsh"


def test_a_quote_in_pasted_text_is_part_of_it():
    assert spans(from_csv('1\t"Run!" it screams.\n2\tRain')) == [(1, 1, '"Run!" it screams.'), (2, 2, "Rain")]


def test_the_gm_has_the_last_word_on_each_column():
    text = "d4,Kind,Result,Hurt\n1-3,Minor,Sparks fly.,1d4+1\n4,Major,A goose appears.,"

    assert read([text]).layout.columns == ("range", "unused", "text", "unused")
    assert from_csv(text, columns=("range", "name", "text", "damage")).rows == (
        TableRow(1, 3, "Sparks fly.", "Minor", "1d4+1"),
        TableRow(4, 4, "A goose appears.", "Major"),
    )
    with pytest.raises(RuleError, match="no column holds the text"):
        from_csv(text, columns=("range",))


def test_a_gap_in_a_typed_table_is_pointed_out_until_the_gm_means_it():
    text = "1-2,Goose\n5,Rain"

    assert (read([text]).remedy, read([text]).table) == ("roll_again", None)
    assert from_csv(text, roll_again=True) == RandomTable((TableRow(1, 2, "Goose"), TableRow(5, 5, "Rain")), True)


def test_results_that_share_a_face_all_come_up():
    results = [{"range": [1, 2], "text": "Rain"}, {"range": [2, 2], "text": "Wind"}, {"range": [4, 4], "text": ""}]
    table = from_roll_table({"formula": "1d4", "results": results})

    assert (spans(table), table.roll_again) == ([(1, 1, "Rain"), (2, 2, "Rain\nWind"), (4, 4, "(no text)")], True)


GRAVE = {"name": "Grave", "formula": "1d3", "results": [{"range": [1, 2], "text": "Fire"}]}


def leading(link, name="Severity"):
    return {"name": name, "formula": "1d4", "results": [{"range": [1, 1], **link}, {"range": [2, 4], "text": "Moths"}]}


@pytest.mark.parametrize(
    "link",
    [
        {"type": "document", "name": "Grave", "documentUuid": "Compendium.surges.all.RollTable.abc"},
        {"type": "document", "text": "Grave", "documentCollection": "RollTable", "documentId": "abc"},
        {"type": 2, "text": "Grave", "collection": "surges.tables", "resultId": "abc"},
    ],
)
def test_a_row_that_is_another_table_gets_that_table_or_a_message(link):
    inner = TableRow(1, 1, "Grave", table=RandomTable((TableRow(1, 2, "Fire"),)))

    assert from_roll_table(GRAVE, leading(link)).rows == (inner, TableRow(2, 4, "Moths"))
    assert from_roll_table(leading(link), GRAVE | {"name": "Renamed", "_id": "abc"}).rows[0] == inner
    with pytest.raises(RuleError, match='its rows lead to other tables: "Grave"'):
        from_roll_table(leading(link))
    assert from_roll_table(leading(link), names_only=True).rows[0] == TableRow(1, 1, "Grave")


@pytest.mark.parametrize("around", ["```json\n{}\n```\n", "// from the forum\n{}"])
def test_a_pasted_roll_table_is_not_taken_for_a_list(around):
    assert spans(from_csv(around.format(json.dumps(GRAVE, indent=2)))) == [(1, 2, "Fire")]


def test_a_face_that_leads_to_two_tables_rolls_on_both():
    link = {"range": [1, 1], "type": "document", "name": "Grave", "documentUuid": "RollTable.abc"}
    [both] = from_roll_table({"formula": "1d1", "results": [link, link]}, GRAVE).rows

    assert both.table.rows == (TableRow(1, 2, "Fire", table=RandomTable((TableRow(1, 2, "Fire"),))),)


def test_a_row_that_is_its_own_table_rolls_again_and_a_longer_circle_is_named():
    def to(name):
        return {"type": "document", "name": name, "documentUuid": f"RollTable.{name}"}

    assert from_roll_table(leading(to("A"), "A")) == RandomTable((TableRow(2, 4, "Moths"),), roll_again=True)
    with pytest.raises(RuleError, match="in a circle"):
        from_roll_table(leading(to("B"), "A"), leading(to("A"), "B"))
    with pytest.raises(RuleError, match="choose one table and those that it leads to"):
        from_roll_table(GRAVE, leading({"text": "Rain"}))


PIECES = [
    "1",
    "2",
    "0",
    "00",
    "-",
    ",",
    ";",
    "\t",
    "\n",
    "|",
    '"',
    " ",
    "Goose",
    "low",
    "high",
    "weight",
    "text",
    "2d6",
]


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_any_text_gives_a_table_or_a_message(text):
    preview = read([text])

    assert preview.problems or table_of(preview).die >= 1
    assert read([text], preview.layout) == preview


def test_a_d10000_table_is_read_whole():
    rows = from_csv("d10000,Effect\n" + "".join(f"{n % 10_000:04},Surge {n}\n" for n in range(1, 10_001))).rows
    assert [(row.low, row.high, row.text) for row in rows] == [(n, n, f"Surge {n}") for n in range(1, 10_001)]
