"""The pages of the manual, and the examples in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", PAGES[page].read_text(encoding="utf-8"))


def programs(page):
    """Return the Python programs on a page.

    A `python` block that begins with an import starts a program, and any other continues it.
    A fragment that cannot run is marked `py`.
    """
    found = []
    for block in blocks(page, "python"):
        if not found or block.startswith(("import ", "from ")):
            found.append("")
        found[-1] += block
    return found


def links(path):
    """Return the file and the anchor of each local link in a Markdown file."""
    prose = re.sub(r"`[^`]*`", "", _without_blocks(path))
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose)
    return [(path.parent / file if file else path, anchor) for file, anchor in found]


def anchors(path):
    """Return the anchors that GitHub gives the headings of a Markdown file."""
    headings = re.findall(r"(?m)^#+ (.*)$", _without_blocks(path))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def _without_blocks(path):
    return re.sub(r"(?s)```.*?```", "", path.read_text(encoding="utf-8"))
