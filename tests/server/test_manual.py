"""Every link in the manual leads somewhere, and every page and picture can be reached."""

import re
from urllib.parse import unquote

from support.command_line import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("tests/**/*.md")]


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for found in re.findall(r'\]\(([^)\s]+)\)|src="([^"]+)"', re.sub("`[^`\n]+`", "code", prose(page))):
        path, _, anchor = unquote("".join(found)).partition("#")
        if "://" not in path:
            yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_leads_to_a_file_and_its_heading():
    dead = [
        f"{page.name} to {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]

    assert dead == []


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    listed = {target for target, _ in links(ROOT / "README.md")}
    shown = {target for page in PAGES for target, _ in links(page)}

    assert set(ROOT.glob("docs/**/*.md")) - listed == set()
    assert set(ROOT.glob("docs/images/*")) - shown == set()
