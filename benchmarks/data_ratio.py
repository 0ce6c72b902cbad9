"""Prints, as JSON, the microseconds of CPU that a table takes to decide and record one cast in each system."""

import asyncio
import json
import time
from statistics import mean, median

from msgspec.structs import replace

from leywarden.scenario.stage import Stage
from leywarden_rules import srd, systems
from leywarden_rules.commands import Cast, Enrol, Rest
from leywarden_rules.sheet import KnownSpell
from leywarden_rules.srd.classes import new_sheet
from leywarden_rules.systems import presets

ROUNDS, CASTS = 7, 20
SPELL = srd.spells("2014")["fireball"]
SHEET = replace(new_sheet("Ilsa", "wizard", 9, abilities={"int": 18}), spells=(KnownSpell(SPELL.id, SPELL.name, 3),))
# These would otherwise only spend a slot.
OPTIONS = {"overcasting": {"slotless": True}, "defiling": {"from_land": True}}
RULES = {"corruption": {"tainted": True}}


async def one_round(system: str) -> float:
    """Each cast is a rested caster's first, so that none is refused."""
    spent = 0.0
    async with Stage.open(seed=1) as stage:
        await stage.configure({"system": system, system: RULES.get(system, {})})
        await stage.submit("ilsa", Enrol(""), sheet=SHEET)
        for _ in range(CASTS):
            start = time.process_time()
            record = await stage.submit("ilsa", Cast(SPELL, OPTIONS.get(system, {})), sheet=SHEET)
            spent += time.process_time() - start
            if not record or record.outcome == "refused":
                raise RuntimeError(f"{system} did not rule on the cast")
            await stage.see_through(record, [])
            await stage.submit("ilsa", Rest("long"), sheet=SHEET)
    return spent / CASTS * 1e6


async def main() -> None:
    every = (*systems.SHIPPED, *presets.IDS)
    rounds = [{system: await one_round(system) for system in every} for _ in range(ROUNDS)]
    costs = {system: round(median(each[system] for each in rounds)) for system in every}
    python = mean(costs[system] for system in systems.SHIPPED)
    ratios = [costs[system] / python for system in presets.IDS]
    print(json.dumps({"costs": costs, "data_ratio": round(max(ratios), 2), "data_ratio_mean": round(mean(ratios), 2)}))


if __name__ == "__main__":
    asyncio.run(main())
