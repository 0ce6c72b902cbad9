"""The balance lab on the server. An experiment runs in processes that get only the time which the tables leave."""

import asyncio

from leywarden import limits
from leywarden.errors import Rejected
from leywarden.live.client import Client
from leywarden.live.hub import Hub
from leywarden.live.lab_workers import Workers
from leywarden.protocol.lab import Job
from leywarden.protocol.replies import Done, Error, Progress, Reply, Simulated
from leywarden.protocol.requests import Simulate
from leywarden.table import defining
from leywarden.table.table import Table
from leywarden_rules.lab import casters
from leywarden_rules.lab.experiment import LabError
from leywarden_rules.text import say


async def simulate(hub: Hub, table: Table, client: Client, request: Simulate) -> Reply:
    if request.experiment is None:
        return Done(request.id)
    own = casters.rested(request.actor, table.enrolled(request.actor)) if request.actor else None
    document = table.rules.document
    if request.draft:
        draft = defining.sound(client.draft)[0]
        document = await table.worker.aside(lambda: draft.among(table.rules.document))
    workers = Workers(Job(request.experiment, document, own), "idle")
    # A browser treats silence as a lost server, so progress is sent even while the run is queued or gets no CPU.
    heartbeat = asyncio.create_task(workers.follow(lambda *news: client.send(Progress(request.id, *news))))
    try:
        async with hub.labs, asyncio.timeout(limits.LAB_SECONDS):
            return Simulated(request.id, await workers.run())
    except LabError as error:
        raise Rejected("invalid", error.message) from None
    except TimeoutError:
        text = say("The lab stopped after {minutes} minutes. Ask for fewer days.", minutes=limits.LAB_SECONDS // 60)
        raise Rejected("limit", text) from None
    except asyncio.CancelledError:
        client.send(Error(request.id, "conflict", say("The experiment was stopped.")))
        raise
    finally:
        heartbeat.cancel()
