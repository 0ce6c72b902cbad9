"""How magic works here: a system's own account of itself for one caster, and what holds in every system."""

from collections.abc import Iterator

import msgspec
from msgspec import inspect
from msgspec.structs import replace

from leywarden_rules.commands import Cast, Source
from leywarden_rules.engine import forecast, panels
from leywarden_rules.engine.adjustments import gauges
from leywarden_rules.engine.drafts import EngineDraft
from leywarden_rules.formulas import FormulaError
from leywarden_rules.mechanics.explaining import LEVEL, by_level, joined, level_name, section
from leywarden_rules.mechanics.slots import highest_slot
from leywarden_rules.mechanics.tables import RandomTable, TableRow
from leywarden_rules.ruling.case import Case, CasterSnapshot, Rulebook
from leywarden_rules.settings import Settings
from leywarden_rules.sheet import KnownSpell, Spell
from leywarden_rules.state import State
from leywarden_rules.text import Words, english, say, slug, users_words
from leywarden_rules.views import Form, Grid, Guide, Section, TableChoice

_SOURCES: dict[Source, Words] = {
    "innate": say("A spell from a feat, species or feature"),
    "scroll": say("A scroll"),
    "item": say("A wand or other item with charges"),
    "book": say("An item that casts without charges"),
}
_WORKERS = {
    "caster": say("You cast it as you do your own spells."),
    "caster-at-any-level": say("You cast it as you do your own spells, but its level is no obstacle."),
    "item": say("The item works the magic, so you make no check."),
}


def describe(actor: str, snapshot: CasterSnapshot, rules: Rulebook, time: int) -> Guide:
    """`tables` names them all, and `sections` has the rows of only those that are shown."""
    r = panels.reading(actor, snapshot, rules, time)
    guide = Guide(r.system.id, r.system.name, r.system.fault or r.system.summary, snapshot.sheet.name)
    if r.system.fault:
        return guide
    try:
        usual = _sections(r)
        tables = list(_random_tables(r.rules))
        shown = (rows for each, table in tables if each.shown for rows in _rows(each.title, table))
        sections = (*usual, *_exceptions(r, usual), *shown)
        return replace(guide, gauges=gauges(r), sections=sections, tables=tuple(each for each, _ in tables))
    except FormulaError as error:
        return replace(guide, summary=say("A house rule failed: {cause}.", cause=str(error)))


def _sections(r: EngineDraft) -> list[Section]:
    about = section(say("The rules"), *r.system.about(r))
    sections = (about, *(r.system.explain or _plainly)(r), _other_sources(r), _approval(r.rules))
    return [each for each in sections if each.lines or each.grid]


def _other_sources(r: EngineDraft) -> Section:
    rules = r.rules
    return section(
        say("Other ways to cast"),
        rules.always_free and r.system.charges and say("A spell costs you nothing at its own level."),
        say("A ritual takes ten minutes longer, and costs nothing.")
        if rules.free_rituals
        else say("A ritual takes ten minutes longer, and costs as much as any other cast."),
        rules.anyone_casts_rituals and say("Anyone may cast rituals."),
        rules.rituals_in_combat and say("You may cast one in a fight."),
        *(_source(r, source, name) for source, name in _SOURCES.items()),
    )


def _source(r: EngineDraft, source: Source, name: Words) -> Words:
    payer, worker = r.rules.payer(source), r.rules.worker(source)
    if worker == "dnd5e":
        return say("{source} works as in plain dnd5e.", source=name)
    you_pay = payer in ("system", "both") and r.system.charges
    price = say("costs you as much as your own spell") if you_pay else say("costs you nothing")
    if payer in ("source", "both") and source != "book":
        spent = say("is used up") if source == "scroll" else say("spends its own uses")
        price = say("{spent}, and {price}", spent=spent, price=price) if you_pay else spent
    # A system that does not heed sources never sees a cast that it is not paid for.
    work = _WORKERS[worker] if r.system.heeds_sources or you_pay else say("It needs no check.")
    return say("{source} {price}. {work}", source=name, price=price, work=work)


def _approval(rules: Settings) -> Section:
    held = [
        rules.hold_overreach and say("a cast beyond your safe limits"),
        rules.hold_lethal and say("a cast that could drop or kill you"),
    ]
    kinds = [say("every cast")] if rules.hold_all else [kind for kind in held if kind]
    return section(
        say("At this table"),
        bool(kinds) and say("The GM must approve {casts} before you pay or roll.", casts=joined(kinds)),
        not rules.may_call_free and say("Only the GM can make a cast free."),
        not rules.show_odds and say("The cast dialog does not tell you your odds."),
    )


def _plainly(r: EngineDraft) -> Iterator[Section]:
    """For a system that does not explain itself: what it quotes for a featureless spell, cast when rested."""
    case = r.context.case
    rested = CasterSnapshot(r.sheet, State(r.state.system))
    cast = case.command if isinstance(case.command, Cast) else _cast()

    def quote(level: int) -> Form:
        command = replace(cast, spell=replace(cast.spell, level=level, edition=r.sheet.edition))
        return forecast.quote(Case(command, r.actor, rested, {}, case.rules, case.time))

    forms = [quote(level) for level in range(highest_slot(r.sheet) + 1)]
    unit = next((form.unit for form in forms if form.cost is not None), "")
    checked = any(form.dc is not None for form in forms)
    actions = [action.label for action in r.system.actions if action.who == "owner"]
    yield section(
        say("Casting a spell"),
        *(say("{pool}: you have up to {most}.", pool=pool.label, most=pool.maximum) for pool in r.system.pools(r)),
        say("Click a spell as usual. If there is a choice or a risk, a dialog shows it before you pay."),
        bool(actions) and say("Your panel also has {actions}.", actions=joined(actions)),
        grid=by_level(
            range(len(forms)),
            (say("Cost in {unit}", unit=unit), lambda level: forms[level].cost or 0) if unit else None,
            (say("DC"), lambda level: forms[level].dc or "") if checked else None,
        )
        if unit or checked
        else None,
    )
    yield section(say("House rules"), *_changed_settings(r.rules))


def _changed_settings(rules: Settings) -> Iterator[Words]:
    """Only switches and plain numbers, as a formula would tell a player little."""
    for field in msgspec.structs.fields(rules):
        value = getattr(rules, field.name)
        if field.name not in Settings.__struct_fields__ and isinstance(value, int) and value != field.default:
            shown = (say("yes") if value else say("no")) if isinstance(value, bool) else value
            yield say("{setting}: {value}", setting=_title(field), value=shown)


def _title(field: msgspec.structs.FieldInfo) -> Words:
    info = inspect.type_info(field.type)
    schema = info.extra_json_schema if isinstance(info, inspect.Metadata) else None
    return users_words((schema or {}).get("title", field.name))


def _cast(spell: str = "", caster_class: str = "") -> Cast:
    return Cast(Spell(spell, "", 0), caster_class=caster_class)


def _exceptions(r: EngineDraft, usual: list[Section]) -> Iterator[Section]:
    """What is otherwise for the caster's other classes, and for those of their spells that have house rules."""
    case = r.context.case
    assert case.snapshot
    snapshot = case.snapshot

    def told(cast: Cast) -> list[Section]:
        other = panels.reading(r.actor, snapshot, case.rules, case.time, cast)
        other.rules = other.rules_for(cast.caster_class, cast.spell.id)
        return _sections(other)

    for taken in r.sheet.classes:
        if taken.progression != "none" and taken.id != r.sheet.main_class:
            own = told(_cast(caster_class=taken.id))
            grids = (each.grid for each in own if each.grid not in [was.grid for was in usual])
            title = say("Your {name} spells", name=taken.id.replace("-", " "))
            if (found := section(title, *_other_lines(usual, own), grid=next(grids, None))) != section(title):
                yield found
    for spell in {spell.id: spell for spell in r.sheet.spells}.values():
        if r.rules_for(spell=spell.id) != r.rules:
            own = told(_cast(spell.id))
            if lines := (*_other_cells(usual, own, spell), *_other_lines(usual, own)):
                yield section(say("{spell} has its own rules", spell=spell.name), *lines)


def _other_lines(usual: list[Section], own: list[Section]) -> Iterator[Words]:
    for each in own:
        was = next((other.lines for other in usual if other.title == each.title), ())
        added = [line for line in each.lines if line not in was]
        yield from added or (say("This does not apply: {rule}", rule=line) for line in was if line not in each.lines)


def _other_cells(usual: list[Section], own: list[Section], spell: KnownSpell) -> Iterator[Words]:
    was = _cells(usual, spell.level)
    for head, cell in (pair for pair in _cells(own, spell.level) if pair not in was):
        yield say("{setting}: {value}", setting=head, value=cell)


def _cells(sections: list[Section], level: int) -> list[tuple[Words, Words]]:
    grids = [each.grid for each in sections if each.grid and each.grid.heads[0] == LEVEL]
    rows = [(grid.heads, row) for grid in grids for row in grid.rows if row[0] == level_name(level)]
    return [pair for heads, row in rows for pair in zip(heads, row, strict=True)]


def _random_tables(rules: Settings) -> Iterator[tuple[TableChoice, RandomTable]]:
    wanted = set(map(slug, rules.shown_tables))
    for field in msgspec.structs.fields(rules):
        if isinstance(table := getattr(rules, field.name), RandomTable) and table.rows:
            title = _title(field)
            names = {slug(field.encode_name), slug(english(title))}
            yield TableChoice(field.encode_name, title, not wanted.isdisjoint(names)), table


def _rows(title: Words, table: RandomTable) -> Iterator[Section]:
    """The table, and then each that one of its rows leads to."""
    in_order = sorted(table.rows, key=lambda row: row.low)
    rows = tuple((_faces(row), row.words) for row in in_order)
    grid = Grid((f"d{table.die}", say("What happens")), rows)
    yield section(title, table.roll_again and say("A result that is not listed is rolled again."), grid=grid)
    for row in in_order:
        if row.table:
            yield from _rows(say("{table}, on {faces}", table=title, faces=_faces(row)), row.table)


def _faces(row: TableRow) -> str:
    return str(row.low) if row.low == row.high else f"{row.low}\u2013{row.high}"
