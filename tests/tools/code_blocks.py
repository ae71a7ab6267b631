"""The manual's pages and their code, so that what a page shows is what is tested."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    page: str
    line: int
    language: str
    text: str


BLOCKS = [
    Block(page.name, match.string.count("\n", 0, match.start(2)) + 1, *match.groups())
    for page in PAGES
    for match in FENCED.finditer(page.read_text())
]


def blocks(language, page=None):
    found = [block for block in BLOCKS if block.language == language and page in (None, block.page)]
    assert found
    return found


def code_of(page, language):
    return "".join(block.text for block in blocks(language, page))
