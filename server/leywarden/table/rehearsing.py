"""Rules on the self-check's commands at a table that lasts for one request, so that no real table hears of them."""

import asyncio
from contextlib import closing
from functools import partial

from leywarden.ledger import queries
from leywarden.ledger.store import Ledger
from leywarden.protocol.replies import Quoted, Rehearsed, Ruled
from leywarden.protocol.requests import Amend, Quote, Rehearse
from leywarden.table import amending, submitting
from leywarden.table.memory import Gist
from leywarden.table.table import Table
from leywarden_rules.house_rules import HouseRules
from leywarden_rules.systems import rehearsal


async def rehearse(request: Rehearse) -> Rehearsed:
    with closing(Ledger(None)) as ledger:
        info = await ledger.write(queries.add_table, "rehearsal", "Self-check", practice=True)
        # Dice show a middling face, so that the earlier steps turn out the same each time.
        table = await Table.load(ledger, info, lambda size: size // 2 + 1)
        table.adopt(HouseRules({"system": rehearsal.ID}))
        heard: dict[int, Ruled] = {}
        table.announcer = lambda record, ruled: partial(heard.__setitem__, record.number, ruled)
        for step in request.steps:
            await asyncio.sleep(0)  # a quote waits for nothing, so other tables would get no turn
            if isinstance(step, Quote):
                reply: object = Quoted(step.id, await submitting.quote(table, step))
            else:
                reply = await (
                    amending.amend(table, step) if isinstance(step, Amend) else submitting.submit(table, step)
                )
    if isinstance(reply, Gist):
        reply = heard[reply.number]
    return Rehearsed(request.id, reply if isinstance(reply, Quoted | Ruled) else None)
