import importlib
import re
from pathlib import Path

import pytest
from release.interface import shown_names

ROOT = Path(__file__).parents[2]
MANUAL = sorted(ROOT.glob("docs/**/*.md"))
PUBLIC_MODULES = ("batch", "coach", "endgame", "jobs", "library", "match", "pdn", "protocols", "solver", "workbench")


@pytest.mark.parametrize("page", [*sorted(ROOT.glob("*.md")), *MANUAL], ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("module", ["", *(f".{name}" for name in PUBLIC_MODULES)])
def test_every_public_name_is_in_the_manual(module):
    assert set(importlib.import_module(f"engine{module}").__all__) - shown_names(ROOT / "docs") == set()


def test_the_readme_lists_every_page():
    index = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page for page in MANUAL if f"({page.relative_to(ROOT).as_posix()})" not in index] == []
