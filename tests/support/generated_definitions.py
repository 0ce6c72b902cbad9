"""Definitions made at random from every word, most of them sound."""

DICE = ("d4", "2d2", "d3 + 1", "(rank)d2", "d2 + d2", "d(a)", "2 * d2 - 3", "d2 if flag else d3")
LEAVES = ("0", "1", "2", "5", "rank", "level", "mod", "hp", "flag", "size", "points", "a", "b", "c", "shared", "c[2]")
LEAVES += ("total(c)", "lowest(c)", "points.max", "toll", "v", "failed", "unpaid", "slots(1)", "glow", "exhaustion")
RESULTS = {
    "roll": ("{}", "{}.rolled"),
    "handful": ("{}", "{}.matching", "count({}, 2)", "highest({})"),
    "check": ("{}.passed", "{}.failed", "{}.fumble", "{}.margin", "{}.natural"),
    "let": ("{}",),
    "ask": ("{}",),
}
WILD = ("99999", "-99999", "1 / rank", "99999 * 99999", "0.5", "ticks", "amount", "nothing", "1 +", '"text"', "100d100")
DECLARED = {
    "name": "Generated",
    "setting": {"toll": {"kind": "formula", "default": "rank + 1"}, "land": {"kind": "flag", "switch": True}},
    "counter": {
        "points": {"kind": "pool", "max": "level + 4", "reset": "long-rest"},
        "a": {"start": "2", "max": "4", "min": -2, "bands": {"low": -2, "high": 3}},
        "b": {"kind": "lock", "per": "spell", "reset": "short-rest"},
        "c": {"per": "level", "max": "9"},
        "shared": {"per": "table", "max": "20"},
    },
    "option": {"flag": {}, "size": {"kind": "number", "max": "2", "if": "rank"}},
    "value": {"v": "a + rank // 2"},
}


class Author:
    def __init__(self, rng, wildness=0.0, rolls=99):
        """`wildness` is the share of formulas that are out of all proportion or plain wrong."""
        self.rng, self.wildness, self.rolls = rng, wildness, rolls
        self.made = 0

    def definition(self):
        rng = self.rng
        rows = [{"low": n, "high": n, "text": f"Row {n}", "steps": self.steps("row", [], 1)} for n in (1, 2)]
        return DECLARED | {
            "slots": rng.choice(("replaced", "spent", "kept")),
            "table": {"omens": {"rows": rows}},
            "cast": [self.step("cast", [], 0, rng.choice(("require", "pay", "hint"))), *self.steps("cast", [], 6)],
            "rest": self.steps("rest", [], 2),
            "healed": [{"do": "incoming", "amount": self.formula([])}],
            "action": {
                "pray": {"steps": [{"do": "effect", "name": "glow", "rounds": "3"}, *self.steps("action", [], 2)]}
            },
            "tick": {"t": {"every": rng.choice(("turn", "hour", "combat")), "steps": self.steps("tick", [], 2)}},
        }

    def formula(self, known, depth=2):
        rng = self.rng
        if rng.random() < self.wildness:
            return rng.choice(WILD)
        if not depth or rng.random() < 0.3:
            return rng.choice(known if known and rng.random() < 0.6 else LEAVES)
        shape = rng.choice(("{} + {}", "{} - {}", "min({}, {})", "{} < {}", "{} == {}", "{} and {}", "{} or not {}"))
        return "(" + shape.format(self.formula(known, depth - 1), self.formula(known, depth - 1)) + ")"

    def may_roll(self):
        self.rolls -= 1
        return self.rolls >= 0

    def amount(self, known):
        return self.rng.choice(DICE) if self.rng.random() < 0.25 and self.may_roll() else self.formula(known, 1)

    def steps(self, event, known, count, depth=0):
        return [self.step(event, known, depth) for _ in range(self.rng.randint(1, count))]

    def step(self, event, known, depth, kind=None):
        rng = self.rng
        kinds = ["add", "set", "raise", "lower", "reset", "let", "damage", "damage", "heal", "temp-hp", "max-hp"]
        kinds += ["exhaust", "hit-dice", "slot", "effect", "end", "note", "outcome", "outcome", "stop", "drain"]
        kinds += ["end-concentration"]
        kinds += ["roll", "handful", "check"] * (3 if self.rolls > 0 else 0) + ["when"] * (2 if depth < 2 else 0)
        kinds += ["draw"] * (2 if event != "row" and self.rolls > 0 else 0)
        kinds += ["pay", "fail", "succeed", "ask"] * (event in ("cast", "action", "row")) + ["spell"] * (
            event == "cast"
        )
        kind = kind or rng.choice(kinds)
        step = {"do": kind} | ({"if": self.formula(known)} if rng.random() < 0.5 or kind == "stop" else {})
        step |= self.keys(kind, event, known, depth)
        if kind in RESULTS:
            self.made += 1
            step["name"] = f"n{self.made}"
            known += [each.format(step["name"]) for each in RESULTS[kind]]
        return step

    def keys(self, kind, event, known, depth):
        rng = self.rng
        if kind in ("roll", "handful", "check", "draw"):
            self.may_roll()
        match kind:
            case "add" | "set" | "raise" | "lower" | "reset":
                counter = rng.choice(("points", "a", "b", "c", "shared"))
                at = {"b": "each", "c": rng.choice(("each", "lowest", "highest", "rank"))}.get(counter, "")
                amount = self.formula(known, 1) if at == "each" else self.amount(known)
                return {"counter": counter, "at": at} | ({} if kind == "reset" else {"amount": amount})
            case "pay":
                source = rng.choice(("points", "hp", "slot", "hit_dice", "a"))
                return {"from": source, "amount": self.formula(known, 1), "if_short": rng.choice(("stop", "take"))}
            case "roll" | "handful":
                return {"do": "roll", "dice": rng.choice(DICE) if kind == "roll" else "3d2"}
            case "check":
                decides = event in ("cast", "action") and rng.random() < 0.6
                return {"dc": f"8 + {self.formula(known, 1)}", "die": "4", "decides": decides, "naturals": True}
            case "when":
                branches = {
                    key: self.steps(event, known, 2, depth + 1) for key in ("then", "otherwise")[: rng.randint(1, 2)]
                }
                if "otherwise" in branches:
                    branches["then"] += branches.pop("otherwise")
                    branches["otherwise"] = [{"do": "damage", "amount": "1"}]
                return {"that": rng.choice(LEAVES), **branches}
            case "draw":
                return {"table": "omens", "by": rng.choice(("", self.formula(known, 1)))}
            case "require":
                return {"that": "points or flag", "reason": "No."}
            case "let":
                return {"amount": self.formula(known)}
            case "drain":
                return {"ability": rng.choice(("str", "con")), "amount": "1"}
            case "effect":
                return {"name": "glow", "rounds": "3"}
            case "end":
                return {"effect": "glow"}
            case "note" | "hint" | "ask":
                return {"text": f"It is {{{self.formula(known, 1)}}}."}
            case "outcome":
                return {"label": rng.choice(("Surge", "Doom"))}
            case "spell":
                return {"change": rng.choice(("level", "damage", "halve")), "amount": self.formula(known, 1)}
            case "stop" | "fail" | "succeed" | "end-concentration":
                return {}
        return {"amount": self.amount(known)}
