"""What a browser sends. Each subclass of `Request` is a message. One with an `id` gets exactly one reply."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from leywarden_rules.commands import Act, Adjust, Cast, Clock, Command, Damage, Heal, Rest, Values, Visibility
from leywarden_rules.lab.experiment import Experiment, Level
from leywarden_rules.sheet import Count, Name, Sheet
from leywarden_rules.state import State
from leywarden_rules.table_preview import TableLayout
from leywarden_rules.views import Deltas, SpellEffect

Id = Annotated[str, Meta(min_length=1, max_length=64)]
Number = Annotated[int, Meta(ge=0, le=2**53)]
WorldTime = Annotated[int, Meta(ge=-(2**53), le=2**53)]


class User(Struct, frozen=True, gc=False):
    """Who asked, as Foundry told the GM's browser."""

    id: Name
    name: Name
    gm: bool


class Request(
    Struct, frozen=True, gc=False, omit_defaults=True, forbid_unknown_fields=True, tag_field="type", tag=str.lower
):
    pass


class _Asking(Request, frozen=True):
    id: Id  # the reply carries it


class Pair(_Asking, frozen=True):
    """Trade a pairing code for a token. Reply: Paired."""

    code: Name
    label: Name  # names this browser in the list of paired ones
    name: Name = ""  # names the table, if the code opens a new one
    table: Name = ""  # the id of the world's own table, which a code of the server's owner opens in place of a new one


class Hello(_Asking, frozen=True):
    """Sign in. Reply: Welcome. A Foundry browser then gets a Lease."""

    token: Name
    role: Literal["foundry", "console"]
    protocol: int


class Ping(_Asking, frozen=True):
    """Reply: Pong."""


class Quote(_Asking, frozen=True):
    """Price a cast or action without ruling on it. Reply: Quoted."""

    by: User
    actor: Name
    command: Cast | Act
    sheet: Sheet | None = None
    time: WorldTime | None = None


class Submit(_Asking, frozen=True):
    """Rule on a command. Reply: Ruled, Quoted, or Done if it changed nothing. A repeated id gets the same ruling."""

    by: User
    actor: Name  # "" for a Clock
    command: Command
    sheet: Sheet | None = None  # the lease holder sends one; otherwise the server uses the last one it saw
    time: WorldTime | None = None
    visibility: Visibility = "public"
    unsettled: bool = False  # it already happened, while the server or the GM was away
    confirmed: Number = 0  # as in Confirm.through
    # When a cast gets its form and no ruling: if it has a field that must be answered, or if it is worth a dialog.
    form: Literal["never", "if-needed", "if-useful"] = "never"


class Amend(_Asking, frozen=True):
    """Override, answer, approve or withdraw a ruling. Reply: Previewed with `preview`, else Ruled."""

    by: User
    ruling: Number  # Ruling.root
    action: Name
    revision: Number = 0  # the Ruling.number that the user saw; required for a GM's overrides
    values: Values = {}
    reason: Annotated[str, Meta(max_length=500)] = ""
    preview: bool = False
    waiting: bool = False  # the caster's browser still waits, and will cast the spell if it is now allowed
    actor: Name = ""  # for a player: the actor whose ownership the GM's browser checked
    confirmed: Number = 0
    key: Name = ""  # Ruling.key, from a card that may be older than a restore
    seal: Name = ""  # Previewed.seal. If the preview would now be another, that is the reply, and nothing changes.
    faces: Annotated[dict[int, list[int]], Meta(max_length=1000)] = {}  # Previewed.faces, which a restart forgets


class Rehearse(_Asking, frozen=True):
    """Play the self-check's steps so far at a table that is not kept. Reply: Rehearsed."""

    steps: Annotated[tuple[Quote | Submit | Amend, ...], Meta(min_length=1, max_length=20)]


class Applied(Struct, frozen=True, gc=False):
    number: Number
    actor: Name
    deltas: Deltas


class Confirm(Request, frozen=True):
    """The lease holder has applied every ruling up to `through`. No reply."""

    through: Number
    applied: Annotated[tuple[Applied, ...], Meta(max_length=1000)] = ()  # wherever bounds changed the deltas


class Overlap(_Asking, frozen=True):
    """Which of one actor's spell effects should be suppressed? Reply: Suppress."""

    effects: Annotated[tuple[SpellEffect, ...], Meta(max_length=200)]


class Roster(_Asking, frozen=True):
    """Reply: Casters."""

    actors: tuple[Name, ...] | None = None  # only these


class History(_Asking, frozen=True):
    """The latest version of each ruling that has a card, newest first. Reply: Page."""

    before: Number = 0  # Page.before of the previous page
    search: Name = ""
    actor: Name = ""
    limit: Annotated[int, Meta(ge=1, le=200)] = 30


class Explain(_Asking, frozen=True):
    """How magic works for this caster. Reply: Explained."""

    by: User
    actor: Name


class OwnCasts(_Asking, frozen=True):
    """One caster's casts and actions as this user, who owns it, may see them, newest first. Reply: CastList."""

    by: User
    actor: Name
    before: Number = 0  # CastList.before of the previous page


class Fetch(_Asking, frozen=True):
    """The latest version of these rulings. Reply: Page."""

    rulings: Annotated[tuple[Number, ...], Meta(max_length=200)]


class Waiting(_Asking, frozen=True):
    """Held casts and open questions. Reply: Page."""


class Rules(_Asking, frozen=True):
    """Reply: RuleBook."""


class CastersSpell(Struct, frozen=True, gc=False):
    """A setting of one spell of one caster."""

    setting: Name
    actor: Name
    spell: Name


class ShownTables(Struct, frozen=True, gc=False):
    """The random tables of one system that players may read."""

    system: Name
    tables: Annotated[tuple[Name, ...], Meta(max_length=1000)]


class Upload(_Asking, frozen=True):
    """One piece of the files for the next ReadRandomTable, or Configure or Sketch with `uploaded`. Reply: Done."""

    piece: Number  # 0 starts afresh
    data: bytes


class Configure(_Asking, frozen=True):
    """Replace the house rules with `document` or `toml`, `restore` older ones, or change a part of them.

    Reply: RulesPreview with `preview`, else Ruled.
    """

    by: User
    document: dict[str, Any] | None = None
    toml: str | None = None
    system: Name = ""
    version: Number | None = None  # the RuleBook.version that was edited; a stale one is a conflict
    preview: bool = False
    turn_on: CastersSpell | None = None
    show: ShownTables | None = None
    restore: Number = 0  # an earlier RuleBook.version
    definition: dict[str, Any] | None = None  # a system to add, or to put in place of the one with its id
    forget: Name = ""  # the id of a definition to delete
    uploaded: Literal["document", "toml", "definition"] | None = None  # the field that was sent ahead in pieces


class Grammar(_Asking, frozen=True):
    """What a definition may hold, for the system editor. Reply: Primer."""


class Sketch(_Asking, frozen=True):
    """Check a `definition` and keep it as this connection's draft, or only read a `system` or file. Reply: Sketched."""

    definition: dict[str, Any] | None = None
    system: Name = ""
    uploaded: Literal["definition", "toml"] | None = None
    # With a `system`, only check these steps as those of a row of that random table.
    table: Name = ""
    steps: tuple[dict[str, Any], ...] = ()


class Bench(Struct, frozen=True, gc=False):
    """The caster of a test cast, between one and the next."""

    actor: Name
    sheet: Sheet
    state: State
    time: WorldTime
    number: Number = 0  # of test casts so far


class Try(_Asking, frozen=True):
    """Seat a caster, or with a `bench` rule on a command, under this connection's draft. Reply: Tried."""

    actor: Name = ""  # one of the table's casters, in place of a made-up one of this class and level
    caster_class: Name = "wizard"
    level: Level = 5
    bench: Bench | None = None
    command: Cast | Act | Rest | Damage | Heal | Clock | Adjust | None = None
    quote: bool = False  # only give its form
    seconds: Count = 0  # that pass first
    d20: Annotated[int, Meta(ge=0, le=20)] = 0  # what every d20 shows; 0 rolls them
    # A question is answered by sending the same again, with Tried.faces and the answers so far by Question.key.
    faces: Annotated[tuple[Annotated[int, Meta(ge=1)], ...], Meta(max_length=10_000)] = ()
    answers: Annotated[dict[Name, Name], Meta(max_length=1000)] = {}


class ReadRandomTable(_Asking, frozen=True, tag="readtable"):
    """Preview one from the uploaded text, or from a RollTable and those that it leads to. Reply: RandomTableRead."""

    sizes: Annotated[tuple[Number, ...], Meta(min_length=1, max_length=500)]  # the files were uploaded end to end
    layout: TableLayout = TableLayout()
    effects: Annotated[tuple[Name, ...], Meta(max_length=200)] = ()  # those that a row may name


class Export(_Asking, frozen=True):
    """Reply: any number of Chunks, then File."""

    format: Literal["recap", "player-recap", "csv", "rules", "draft"]


class Browsers(_Asking, frozen=True):
    """List the paired browsers and open codes, after any change that is named. Reply: BrowserList."""

    revoke: Name = ""  # a browser's id
    rename: Name = ""  # the id of a browser that gets `label`
    label: Name = ""
    cancel: Name = ""  # an OpenCode.id


class Invite(_Asking, frozen=True):
    """Get a pairing code for this table. Reply: Invitation."""


class Spellbook(_Asking, frozen=True):
    """The SRD spells on a caster's sheet, ready for a Cast at the practice table. Reply: Spells."""

    actor: Name


class Simulate(_Asking, frozen=True):
    """Run the balance lab; a new one ends this connection's last. Reply: any number of Progress, then Simulated."""

    experiment: Experiment | None = None  # without one it only ends the last, and the reply is Done
    actor: Name = ""  # one of the table's casters, in place of the experiment's class and levels
    draft: bool = False  # play as if this connection's draft were saved
