import ast
import importlib
import re
from collections import defaultdict
from pathlib import Path

import pytest
from release.interface import names, shown_names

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


def fits(call, parameters):
    """An argument that the page shows by its place must have its real name. `*` marks those that need a keyword."""
    by_place = [each.strip("?") for each in parameters if each[0] != "*" and each not in ("self", "cls")]
    shown = [getattr(each, "id", real) for each, real in zip(call.args, by_place, strict=False)]
    keywords = {each.strip("*?") for each in parameters}
    takes_any = keywords & {"options", "keywords", "filters", "arguments"}
    return (
        len(call.args) <= len(by_place)
        and shown == by_place[: len(shown)]
        and (takes_any or all(each.arg in keywords for each in call.keywords))
    )


def test_the_python_reference_shows_calls_that_fit():
    real = defaultdict(list)
    for path, parameters in names().items():
        real[path.rpartition(".")[2]].append(parameters.split())
    spans = re.findall(r"`(?:await )?([\w.]+\([^`]*\))`", (ROOT / "docs/python.md").read_text(encoding="utf-8"))
    calls = [node for span in spans for node in ast.walk(ast.parse(span)) if isinstance(node, ast.Call)]
    ours = [(call, real[name]) for call in calls if (name := ast.unparse(call.func).rpartition(".")[2]) in real]
    assert len(ours) > 100
    assert [ast.unparse(call) for call, known in ours if not any(fits(call, each) for each in known)] == []
