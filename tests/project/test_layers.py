import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import engine

PACKAGE = Path(engine.__file__).parent
# From the bottom up. The modules at the top of the package are the rest, and lie in the second.
LAYERS = (
    ("_support", "_platform", "_moves", "_network", "_alphabeta", "_bitboard", "_board", "_rules"),
    ("jobs",),
    ("endgame",),
    ("search",),
    ("protocols", "pdn"),
    ("batch",),
    ("match", "workbench", "solver", "coach", "library", "learn", "casual"),
    ("cli", "web", "__main__", "engine"),
)
# What the core's entry points return or raise is defined in plain Python.
SHARED_WITH_THE_CORE = {"pieces", "errors"}
IMPORT = re.compile(r"^\s*(?:from (engine[\w.]*) c?import (\([^)]*\)|.*)|c?import (engine[\w.]*))", re.MULTILINE)


def layer(module):
    name = module.removeprefix("engine.").partition(".")[0]
    return next((height for height, names in enumerate(LAYERS) if name in names), 1)


def import_graph(package):
    """Each module's imports, lazy ones and those for type checking too."""
    texts = {}
    for path in package.rglob("*"):
        if path.suffix in (".py", ".pyx", ".pxd", ".pxi"):
            module = ".".join(("engine", *path.relative_to(package).with_suffix("").parts)).removesuffix(".__init__")
            texts[module] = texts.get(module, "") + path.read_text(encoding="utf-8")
    graph = {module: set() for module in texts}
    for module, text in texts.items():
        for source, names, plain in IMPORT.findall(text):
            for name in re.findall(r"(?:^|[,(])\s*(\w+)", names) if source else [""]:
                graph[module].add(f"{source}.{name}" if f"{source}.{name}" in texts else source or plain)
        graph[module].discard(module)
    return graph


def test_imports_never_run_upward():
    graph = import_graph(PACKAGE)
    upward = [
        (module, imported)
        for module, imports in graph.items()
        for imported in imports
        if layer(imported) > layer(module) and imported.removeprefix("engine.") not in SHARED_WITH_THE_CORE
    ]
    assert (len(graph) > 50, upward) == (True, [])


def test_imports_run_in_no_circle():
    assert len(list(TopologicalSorter(import_graph(PACKAGE)).static_order())) > 50


def test_a_circle_within_a_layer_would_be_found(tmp_path):
    (tmp_path / "board.py").write_text("def svg():\n    from engine.svg import board_svg\n")
    (tmp_path / "svg.py").write_text("if TYPE_CHECKING:\n    from engine import board\n")
    with pytest.raises(CycleError):
        TopologicalSorter(import_graph(tmp_path)).prepare()


def test_each_folder_has_a_layer_and_a_line_in_the_architecture():
    folders = {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    described = (Path(__file__).parents[2] / "docs/architecture.md").read_text(encoding="utf-8")
    assert folders <= {name for names in LAYERS for name in names}
    assert [folder for folder in folders if f"`{folder}/`" not in described] == []
