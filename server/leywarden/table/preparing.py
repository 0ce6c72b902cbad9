"""Turns a record into all that its commit needs: its row, its announcement and its gist."""

import msgspec

from leywarden.errors import Rejected
from leywarden.ledger import queries, sections
from leywarden.ledger.records import Record
from leywarden.table import viewing
from leywarden.table.memory import gist_of
from leywarden.table.table import Prepared, Table
from leywarden_rules.house_rules import HouseRules
from leywarden_rules.ruling.case import CasterSnapshot
from leywarden_rules.text import say


async def prepared(
    table: Table,
    record: Record,
    casters: dict[str, CasterSnapshot] | None = None,
    rules: HouseRules | None = None,
    *,
    vouched: bool = False,
) -> Prepared:
    """Call with the lock held. The reply is built here, so a record that cannot be shown is never stored.

    A record that sets the house rules comes with its `rules`. For `casters` see `gist_of`, and for `vouched`,
    `queries.row`.
    """
    rules, packer = rules or table.rules, sections.Packer(table.stored_sections)
    try:
        if record.is_large or not table.worker.is_small(len(record.parts)):
            large = await table.worker.aside(_large, table, record, casters, rules, packer)
            await table.store_sections(packer.bodies)
            packer.bodies.clear()
            return large
        gist = gist_of(record, casters)
        announce = table.announcer(record, viewing.ruled(record, gist.casters, rules, table.memory.time))
        row = queries.row(table.info.key, packer.record(record), vouched=vouched)
    except msgspec.ValidationError as error:
        raise Rejected("invalid", say("A number would leave its range: {cause}", cause=str(error))) from error
    return Prepared(record.id, row, packer, gist, rules, announce)


def _large(
    table: Table, record: Record, casters: dict[str, CasterSnapshot] | None, rules: HouseRules, packer: sections.Packer
) -> Prepared:
    gist = gist_of(record, casters)
    announce = table.announcer(record, viewing.ruled(record, gist.casters, rules, table.memory.time))
    return Prepared(record.id, queries.row(table.info.key, packer.large_record(record)), packer, gist, rules, announce)
