"""What the server sends. Only GMs connect, but a field named `secret` must never be passed on to players."""

from typing import Any, Literal, final

from msgspec import Struct

from leywarden.protocol.requests import Bench, User
from leywarden_rules.commands import Visibility
from leywarden_rules.lab.experiment import Report
from leywarden_rules.sheet import Sheet, Spell
from leywarden_rules.table_preview import TablePreview
from leywarden_rules.text import Words
from leywarden_rules.views import Card, Concealment, Deltas, Effect, Field, Form, Guide, Outcome, Panel, Plan, Word

# What a GM may do to a ruling, each through Amend with a preview first.
Control = Literal[
    "undo", "redo", "reroll", "die", "succeed", "fail", "cost", "row", "fact", "reveal", "allow", "approve", "deny"
]
# live: the waiting browser casts it. ready: the card has a one-shot button. claimed: that button was used.
Delivery = Literal["live", "ready", "claimed"]
ErrorCode = Literal[
    "malformed",  # not a message of this protocol
    "not-paired",  # the code or token is no good: stop retrying
    "version",  # the module and the server differ
    "forbidden",
    "no-lease",  # only the lease holder may send this
    "behind",  # apply the rulings that are on their way, read the sheet again and retry with the same id
    "resend",  # a sheet names a section that the server does not have: send it whole, with the same id
    "stale",  # the world and the ledger disagree: ask the GM
    "not-enrolled",
    "conflict",  # someone else changed it first
    "invalid",  # well formed, but it cannot be done
    "limit",
    "storage",  # nothing was stored or changed; retry later with the same id
    "internal",
]


class _Data(Struct, frozen=True, gc=False, omit_defaults=True):
    pass


class Update(_Data, frozen=True):
    """One actor's share of a ruling."""

    actor: str
    previous: int  # the last ruling that touched this actor; a sheet below it has missed one
    panel: Panel | None  # None when it plays plain dnd5e
    effects: tuple[Effect, ...] = ()  # all that should now exist; the module removes its others
    deltas: Deltas | None = None
    secret: Panel | None = None  # the GM's panel, where a blind cast makes it differ
    exempt: bool = False  # a GM chose plain dnd5e for it


class SystemInfo(_Data, frozen=True):
    id: str
    name: str
    summary: Words
    group: Words  # its heading in a list
    kind: Literal["python", "preset", "own"]


class Ruling(_Data, frozen=True):
    number: int
    root: int  # the number of its first version; a later version redraws that version's card
    key: str  # the command id of its first version, from which the card's id is derived
    kind: str  # the command's kind, "configure", or "lost" for a ruling that damage destroyed
    actor: str
    by: User  # who gave the command
    at: int  # when its first version was made, in milliseconds of the wall clock
    outcome: Outcome
    visibility: Visibility = "public"
    card: Card | None = None  # safe for every client
    secret: Card | None = None  # the whole card, where it differs
    controls: tuple[Control, ...] = ()
    plan: Plan | None = None  # safe for every client; present while the spell is allowed
    casters_plan: Plan | None = None  # in place of a nameless spell's `plan`; only for the browser that casts it
    concealment: Concealment | None = None  # its `seen_by` is for GMs only
    delivery: Delivery | None = None
    amendment: str = ""  # the Amend.action that made this version
    unsettled: bool = False
    would_be: Outcome | None = None  # how a cast that was made offline would have been ruled on
    updates: tuple[Update, ...] = ()
    left: tuple[str, ...] = ()  # the actors that it takes off the roster
    systems: tuple[SystemInfo, ...] = ()  # in place of Welcome.systems, when the house rules change


class Caster(_Data, frozen=True):
    actor: str
    sheet: Sheet  # as last seen; its `sections` name the earlier casters in the list who have the same ones
    system: str  # "none" when it plays plain dnd5e
    own_system: bool  # chosen for this caster, not taken from the table
    update: Update  # `previous` is the last ruling that touched it


class Difference(_Data, frozen=True):
    caster: str
    label: Words
    before: Words
    after: Words


class Later(_Data, frozen=True):
    """A later ruling that depended on the one being overridden. It keeps its outcome."""

    root: int
    title: Words
    why: Words
    illegal: bool


class Browser(_Data, frozen=True):
    id: str
    label: str
    origin: str
    paired_at: int
    online: bool
    own: bool


class OpenCode(_Data, frozen=True):
    """A pairing code that is not used yet. The server does not keep the code itself."""

    id: str
    made_by: str  # a browser's label, or "" for the server's own computer
    expires: int


class Reply(Struct, frozen=True, gc=False, omit_defaults=True, tag_field="type", tag=str.lower):
    pass


class _Answer(Reply, frozen=True):
    id: str  # of the request


@final
class Error(Reply, frozen=True):
    id: str  # "" when the request had none that could be read
    code: ErrorCode
    message: Words


class Done(_Answer, frozen=True):
    pass


class Paired(_Answer, frozen=True):
    token: str
    table: str
    label: str  # as asked for, with a number if another browser of the table has it


class Welcome(_Answer, frozen=True):
    table: str
    name: str
    server: str  # its version
    practice: bool  # its sheets are simulated, so a console may cast, rest and deal damage
    system: str  # "" until the GM has picked one
    head: int  # the number of the last ruling
    confirmed: int
    time: int
    casters: tuple[Caster, ...]
    systems: tuple[SystemInfo, ...]


class Lease(Reply, frozen=True):
    """Pushed to Foundry browsers. The new holder then gets every unconfirmed ruling, in order, up to `head`."""

    epoch: int
    held: bool
    confirmed: int
    head: int


class Probe(Reply, frozen=True):
    """Pushed to the lease holder, which answers with a Confirm to show that it is awake."""


class Pong(_Answer, frozen=True):
    epoch: int
    held: bool


class Quoted(_Answer, frozen=True):
    form: Form


class Ruled(Reply, frozen=True):
    """Sent to every browser of the table once the ruling is durable."""

    id: str  # the Submit, Amend or Configure that caused it
    ruling: Ruling
    repeat: bool = False  # an old ruling, sent only to the browser that repeated its id


class Rehearsed(_Answer, frozen=True):
    last: Quoted | Ruled | None  # the answer to the last step, unless it changed nothing


class Previewed(_Answer, frozen=True):
    """What an amendment would do. Preview again whenever a value changes, then send it with `seal` and `faces`."""

    title: Words
    revision: int
    fields: tuple[Field, ...]
    card: Card  # whole, so for GMs only
    differences: tuple[Difference, ...] = ()
    later: tuple[Later, ...] = ()
    warnings: tuple[Words, ...] = ()  # what cannot be taken back
    seal: str = ""  # stands for all of the above
    faces: dict[int, list[int]] = {}  # the new dice that it rolled, by size


class Suppress(_Answer, frozen=True):
    effects: tuple[str, ...]


class Casters(_Answer, frozen=True):
    system: str
    time: int
    head: int  # the last ruling that they reflect
    casters: tuple[Caster, ...]
    departed: tuple[str, ...] = ()  # of the actors that were asked for, those that have left
    newcomer: Panel | None = None  # a typical caster's, which tells what the table's system needs to hear of


class Page(_Answer, frozen=True):
    rulings: tuple[Ruling, ...]  # without their updates
    before: int = 0  # where the next page starts; 0 at the end


class Explained(_Answer, frozen=True):
    guide: Guide  # safe for the user who asked


class PastCast(_Data, frozen=True):
    at: int
    visibility: Visibility
    card: Card


class CastList(_Answer, frozen=True):
    """Safe for the user who asked."""

    casts: tuple[PastCast, ...]
    before: int = 0  # where the next page starts; 0 at the end


class RuleBook(_Answer, frozen=True):
    version: int
    document: dict[str, Any]  # only what differs from the defaults, shaped like the TOML file
    schemas: dict[str, dict[str, Any]]  # a JSON Schema of the settings of each system, and of "all"
    class_defaults: dict[str, dict[str, dict[str, Any]]]  # by system, then class
    classes: tuple[str, ...]  # the SRD's
    spells: dict[str, str]  # the SRD's, by id, with their names
    renamed: dict[str, str]  # a spell's other ids, with the one that house rules use


class RulesPreview(_Answer, frozen=True):
    document: dict[str, Any]
    rules: tuple[Difference, ...]  # the settings that change
    differences: tuple[Difference, ...]  # what that does to the party now


class Primer(_Answer, frozen=True):
    schema: dict[str, Any]  # a JSON Schema of a definition, with its `sections` and its kinds of `steps`


class Fault(_Data, frozen=True):
    """A draft's first mistake."""

    path: tuple[str | int, ...]  # the keys and indexes that lead to it
    message: Words  # with its place
    cause: Words


class Sketched(_Answer, frozen=True):
    system: str = ""  # its id; "" if it cannot be read at all
    words: tuple[Word, ...] = ()  # that its formulas may use, unless a mistake hides them
    fault: Fault | None = None
    definition: dict[str, Any] | None = None  # of the system or file that was read


class Tried(_Answer, frozen=True):
    bench: Bench
    panel: Panel | None
    form: Form | None = None
    card: Card | None = None
    faces: tuple[int, ...] = ()  # of its dice, in order
    spells: tuple[Spell, ...] = ()  # of a caster who has just been seated
    typical: str = ""  # the id of the one to start with


class RandomTableRead(_Answer, frozen=True, tag="tableread"):
    preview: TablePreview


class Chunk(_Answer, frozen=True):
    text: str


class File(_Answer, frozen=True):
    """Ends an export, whose content is its Chunks joined."""

    name: str
    mime: str


class BrowserList(_Answer, frozen=True):
    browsers: tuple[Browser, ...]
    codes: tuple[OpenCode, ...]


class Invitation(_Answer, frozen=True):
    code: str
    open_code: str  # its OpenCode.id
    seconds: int  # until it expires


class Spells(_Answer, frozen=True):
    spells: tuple[Spell, ...]


class Progress(_Answer, frozen=True):
    done: int
    total: int  # 0 until the work has begun
    report: Report | None = None  # on the days played so far, whenever there are more


class Simulated(_Answer, frozen=True):
    report: Report
