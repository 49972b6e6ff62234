"""The manual's Python examples run, and its links lead somewhere.

test/transcripts.test runs its shell commands.
"""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted(
    [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("test/**/*.md")]
)


def read_prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def find_links(page):
    prose = re.sub(r"`[^`]*`", "", read_prose(page))
    return [link for link in re.findall(r"\]\(([^)]+)\)", prose) if "://" not in link]


def find_anchors(page):
    """Names each heading as GitHub does."""
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in find_anchors(target))


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "docs/getting-started.md",
        "docs/numba.md",
        "docs/python.md",
        "docs/python-kernels.md",
        "docs/simulator.md",
    ],
)
def test_the_examples_in_the_manual_run(run_script, name):
    page = (ROOT / name).read_text()
    examples = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert examples
    assert run_script("\n".join([*examples, "print('done')"])).endswith("done\n")


def test_every_link_resolves():
    broken = [
        f"{page.relative_to(ROOT)}: {link}"
        for page in PAGES
        for link in find_links(page)
        if not resolves(page, link)
    ]
    assert not broken, "\n".join(broken)


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    pages = {page.name for page in ROOT.glob("docs/*.md") if page != index}
    assert pages - set(find_links(index)) == set()
