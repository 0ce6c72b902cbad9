"""The rules of the module's self-check. No table can pick them. They use each kind of change once, in round numbers."""

from leywarden_rules.commands import Cast, Rest
from leywarden_rules.draft import Draft
from leywarden_rules.mechanics.checks import check
from leywarden_rules.mechanics.pools import Pool
from leywarden_rules.settings import Settings
from leywarden_rules.sheet import Bonus, Spell
from leywarden_rules.state import Entry
from leywarden_rules.system import Action, System
from leywarden_rules.text import say

ID = "(rehearsal)"
_NAME = say("Self-check")
_MOST_ITEMS = 10


def _pool(r: Draft[Settings]) -> Pool:
    return Pool(r, 10, _NAME)


def _cast(r: Draft[Settings], _: Cast) -> None:
    """A spell costs its level and goes off one level higher. A failure hurts."""
    level = r.spell.level
    _pool(r).pay(r.price(level, say("point(s)")))
    r.shape(level=level + 1)
    if not check(r, "check", _NAME, 10 * level, Bonus(), decides=True).success:
        r.body.hurt(3)
        return
    r.begin(Entry("effect", "effect", _NAME, statuses=("deafened",), drain={"str": 2}, seconds=600))
    for gear in r.sheet.gear[:_MOST_ITEMS]:
        r.begin(Entry("enchantment", "enchantment", _NAME, item=gear.id, damage_bonus=3, rest="long"))


def _borrow(r: Draft[Settings]) -> None:
    r.take_up(Spell(id="borrowed", name="Borrowed", level=1, source=r.options.text("source", _NAME)))


def _rest(r: Draft[Settings], _: Rest) -> None:
    _pool(r).refill()


SYSTEM = System(
    ID,
    "Self-check",
    _NAME,
    Settings,
    cast=_cast,
    actions=[Action("borrow", _NAME, _borrow)],
    rest=_rest,
    intercept=lambda _: "adjust",
    damage=lambda r, damage: r.body.hurt(damage.amount // 2),
    pools=lambda r: [_pool(r)],
)
