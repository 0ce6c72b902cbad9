"""Errands: work that needs no seat at a table. Each has a connection of its own, which ends with its answer."""

from typing import Annotated

from msgspec import Meta, Struct

from leywarden.protocol.replies import SystemInfo
from leywarden_rules.sheet import Name
from leywarden_rules.text import Words


class Errand(Struct, frozen=True, forbid_unknown_fields=True, tag_field="type", tag=str.lower):
    protocol: int


class Inspect(Errand, frozen=True):
    """What would this code open? It is not used up. Answer: Opening."""

    code: Name
    table: Name = ""  # as in Pair


class Claim(Errand, frozen=True):
    """Trade the launcher's code for the owner's token. Answer: Claimed."""

    code: Name


class _Signed(Errand, frozen=True):
    token: Name


class Survey(_Signed, frozen=True):
    """For the owner. Answer: Overview."""

    autostart: bool | None = None  # to be set first


class MakeCode(_Signed, frozen=True):
    """For the owner: a pairing code for this table, or else for a new one. Answer: Code."""

    table: Name = ""
    for_others: bool = False  # it never leads back to a table that exists


class Stop(_Signed, frozen=True):
    """For the owner: stop the server. Answer: Finished."""


class ListBackups(_Signed, frozen=True):
    """Those that hold the token's table, or for the owner all. Answer: BackupList."""


class Download(_Signed, frozen=True):
    """Answer: the file of the token's table in binary frames, then Downloaded."""


class Restore(_Signed, frozen=True):
    """Read a backup, or a file of `size` bytes that follows in binary frames. Answer: Restorable.

    The browser then sends Choose, which is answered with Finished, or it closes the connection and nothing changes.
    """

    backup: Name = ""
    size: Annotated[int, Meta(ge=0)] = 0


class Choose(Errand, frozen=True):
    table: Name


class TableSummary(Struct, frozen=True):
    id: str
    name: str
    practice: bool
    rulings: int
    played: int  # wall clock in milliseconds, or 0


class TableCopy(Struct, frozen=True):
    held: TableSummary
    present: TableSummary | None  # what it would replace
    losses: tuple[str, ...]  # if the file was damaged
    problem: Words  # why it cannot be restored, or ""


class Backup(Struct, frozen=True):
    name: str
    at: int
    reason: Words
    rulings: int


class Answer(Struct, frozen=True, tag_field="type", tag=str.lower):
    pass


class Opening(Answer, frozen=True):
    table: str  # "" for one that pairing would make
    name: str
    practice: bool
    system: str
    systems: tuple[SystemInfo, ...]


class Claimed(Answer, frozen=True):
    token: str


class Overview(Answer, frozen=True):
    version: str
    url: str
    data: str
    shared: bool  # it has a public address, so no code leads back to a table that it does not name
    autostart: bool
    tables: tuple[TableSummary, ...]


class Code(Answer, frozen=True):
    code: str
    seconds: int


class BackupList(Answer, frozen=True):
    backups: tuple[Backup, ...]  # newest first
    kept: int
    problem: Words  # why the latest daily one failed, or ""


class Downloaded(Answer, frozen=True):
    name: str


class Restorable(Answer, frozen=True):
    tables: tuple[TableCopy, ...]


class Finished(Answer, frozen=True):
    pass
