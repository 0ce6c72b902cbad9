"""Play a scenario from a test."""

import asyncio

from leywarden.scenario import format as scenario_format
from leywarden.scenario.stage import Stage
from leywarden.scenario.steps import Player


def play(text):
    """Raises ScenarioError on a mismatch."""

    async def run():
        async with Stage.open(seed=0) as stage:
            await Player(scenario_format.read(text), stage).play()
            return stage

    return asyncio.run(run())
