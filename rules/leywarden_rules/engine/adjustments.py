"""Setting a resource directly."""

from collections.abc import Sequence

from leywarden_rules.engine.drafts import EngineDraft
from leywarden_rules.mechanics.pools import Pool
from leywarden_rules.mechanics.tracks import as_step
from leywarden_rules.simulated import BODY_LABELS, MOST_EXHAUSTION
from leywarden_rules.text import say
from leywarden_rules.views import Deltas, Gauge

FIRST_GAUGE = "pool"


def gauges(r: EngineDraft, pools: Sequence[Pool] | None = None) -> tuple[Gauge, ...]:
    """`pools` are the system's for this caster, if the caller has them already."""
    return (*map(Pool.gauge, r.system.pools(r) if pools is None else pools), *r.system.gauges(r))


def _has_pool(r: EngineDraft) -> bool:
    return r.system.pool_kind(r.system.pools(r)) != "none"


def set_resource(r: EngineDraft, key: str, value: int) -> None:
    gauge = _find(r, key)
    pool = next((pool for pool in r.system.pools(r) if pool.key == gauge.key), None)
    if value < 0:
        r.refuse(say("{label} cannot be below 0.", label=gauge.label))
    if not pool and gauge.max is not None and value > gauge.max:
        r.refuse(say("{label} cannot be above {max}.", label=gauge.label, max=gauge.max))
    if pool:
        pool.set(value)
    elif gauge.key in BODY_LABELS:
        r.body.change(Deltas(**{gauge.key: value - gauge.value}))  # type: ignore[arg-type]
    else:
        r.system.adjust(r, gauge.key, value)
    _note(r, gauge, value)


def add_to_resource(r: EngineDraft, key: str, amount: int) -> None:
    if key == FIRST_GAUGE and (not r.system.charges or not _has_pool(r)):
        r.refuse(say("{system} has no points to add to.", system=r.system.name))
    gauge = _find(r, key)
    if pool := next((pool for pool in r.system.pools(r) if pool.key == gauge.key), None):
        pool.restore(amount)
        _note(r, gauge, reached := pool.available)
    else:
        wanted = max(0, gauge.value + amount)
        with as_step(r):
            set_resource(r, key, reached := wanted if gauge.max is None else min(wanted, gauge.max))
    if _again(r, gauge, reached).value != gauge.value + amount:
        # The total may hold what a blind cast hid.
        r.note(say("That is its limit, so not all of the {amount} counted.", amount=f"{amount:+}"), gm=r.is_hidden())


def _find(r: EngineDraft, key: str) -> Gauge:
    sheet = r.body.sheet
    if key in BODY_LABELS:
        most = {"hp": sheet.max_hp, "exhaustion": MOST_EXHAUSTION, "hit_dice": sheet.max_hit_dice}.get(key)
        return Gauge(key, BODY_LABELS[key], getattr(sheet, key), most)
    editable = [gauge for gauge in gauges(r) if gauge.editable]
    for gauge in editable:
        if key == gauge.key or (key == FIRST_GAUGE and _has_pool(r)):
            return gauge
    known = ", ".join([*(gauge.key for gauge in editable), *BODY_LABELS])
    return r.refuse(say("There is no resource called {key}; there are {known}.", key=key, known=known))


def _again(r: EngineDraft, old: Gauge, value: int) -> Gauge:
    """A gauge may leave the panel at its new value."""
    is_left = old.key in BODY_LABELS or any(gauge.key == old.key for gauge in gauges(r))
    return _find(r, old.key) if is_left else Gauge(old.key, old.label, value)


def _note(r: EngineDraft, old: Gauge, value: int) -> None:
    new = _again(r, old, value)
    text = say("{label}: {old} to {new}", label=old.label, old=old.text or old.value, new=new.text or new.value)
    r.note(text)
