"""Foundry's rich text as what a GM would read out."""

import html
import re

NAMELESS_LINK = "(link)"
_BLOCK_TAG = re.compile(r"</?(?:p|br|div|li|tr|h[1-6])\b[^<>]*>", re.IGNORECASE)
_LABELLED_LINK = re.compile(r"(?:[@&]\w+\[[^\[\]]*\]|\[\[[^\[\]]*\]\])\{([^{}]*)\}")
_BARE_LINK = re.compile(r"&reference\[(?:\w+=)?([^\[\]=]*?)(?: \w+=[^\[\]]*)?\]|\[\[([^\[\]]*)\]\]", re.IGNORECASE)
_UNLABELLED_LINK = re.compile(r"@\w+\[[^\[\]]*\]")


def plain(markup: str) -> str:
    """No tags, and links and inline rolls as their words."""
    text = _BLOCK_TAG.sub("\n", markup)
    text = html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", re.sub(r"</t[dh]>", " ", text)).replace("&R", "&amp;R"))
    text = _BARE_LINK.sub(lambda link: link[1] or _inline_roll(link[2] or ""), _LABELLED_LINK.sub(r"\1", text))
    text = _UNLABELLED_LINK.sub(NAMELESS_LINK, text)
    return "\n".join(line for line in (" ".join(line.split()) for line in text.splitlines()) if line)


def _inline_roll(source: str) -> str:
    """Turn "/damage 2d6 type=fire" into "2d6 fire", and "/save dex dc=15" into "dex DC 15 save"."""
    command, words = "", source.partition("#")[0].split()
    if words and words[0].startswith("/"):
        command = words.pop(0)[1:]
    kept = [word for word in words if not word.startswith(("average", "format=", "extended"))]
    shown = [re.sub(r"^\w+=", "", re.sub(r"^dc=", "DC ", word)) for word in kept]
    return " ".join([*shown, command] if command in ("save", "check") else shown)
