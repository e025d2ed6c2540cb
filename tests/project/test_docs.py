import doctest
import importlib
import re
from pathlib import Path

import pytest
from release.interface import shown_names

ROOT = Path(__file__).parents[2]
PUBLIC_MODULES = ("batch", "coach", "endgame", "jobs", "library", "match", "pdn", "protocols", "solver", "workbench")


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/workbench.md"])
def test_python_examples(page):
    flags = doctest.ELLIPSIS
    failed, attempted = doctest.testfile(str(ROOT / page), module_relative=False, optionflags=flags, encoding="utf-8")
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize("page", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]), ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("module", ["", *(f".{name}" for name in PUBLIC_MODULES)])
def test_every_public_name_is_in_the_manual(module):
    assert set(importlib.import_module(f"engine{module}").__all__) - shown_names(ROOT / "docs") == set()
