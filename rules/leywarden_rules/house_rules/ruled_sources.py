"""`ruled_sources` is a shorthand for who pays for, and who works, magic from items, scrolls and features."""

from typing import Annotated, Any, Literal

from leywarden_rules.settings import setting

KEY = "ruled_sources"
TYPE: Any = Annotated[tuple[Literal["item", "scroll", "innate"], ...], setting("", "", "ours", per_spell=False)]
_COVERS = {"innate": ("innate",), "scroll": ("scroll",), "item": ("item", "book")}


def spelled_out(layer: dict[str, Any]) -> dict[str, Any]:
    """A listed source is the caster's spell and the system charges too. The others are left to dnd5e."""
    if KEY not in layer:
        return layer
    settings: dict[str, Any] = {}
    for listed_as, sources in _COVERS.items():
        for source in sources:
            if listed_as in layer[KEY]:
                settings |= {f"{source}_payer": "both", f"{source}_worker": "caster"}
            else:
                settings[f"{source}_worker"] = "dnd5e"
    return settings | {key: value for key, value in layer.items() if key != KEY}
