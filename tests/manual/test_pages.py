import re

import pytest

from code_blocks import BLOCKS, FENCED, PAGES, ROOT


def prose_of(page):
    return FENCED.sub("", page.read_text())


def links_of(page):
    """Each is a file and an anchor."""
    without_code = re.sub(r"`[^`]*`", "", prose_of(page))
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", without_code)
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in links]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in links_of(page):
        assert path.exists()
        assert not anchor or anchor in anchors_of(path), path


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) <= {path for path, _ in links_of(ROOT / "README.md")}


def test_no_block_escapes_the_tests():
    assert [page.name for page in PAGES if "```" in prose_of(page)] == []
    # tests/c_api and tests/python run the pages of their languages. The rest is for this folder.
    pages_of = {"c": {"c.md"}, "csharp": {"csharp.md"}, "python": {"python.md", "tutorial.md"}}
    for block in BLOCKS:
        if block.language not in ("cpp", "cmake", "sh", "text", ""):
            assert block.page in pages_of[block.language]
        if not block.language:
            assert not block.text.startswith(("vkc ", "build/", "scripts/")), "label it as sh"
