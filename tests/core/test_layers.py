import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import engine

PACKAGE = Path(engine.__file__).parent
LAYERS = {
    "__main__": 4,
    "cli": 4,
    "web": 4,
    "match": 3,
    "library": 3,
    "workbench": 3,
    "coach": 3,
    "learn": 3,
    "casual": 3,
    "protocols": 2,
    "checkerboard": 2,
    "pdn": 2,
}
# What the core's entry points return or raise is defined in plain Python.
SHARED_WITH_THE_CORE = {"pieces", "errors"}
IMPORT = re.compile(r"^\s*(?:from (engine[\w.]*) c?import (\([^)]*\)|.*)|c?import (engine[\w.]*))", re.MULTILINE)


def layer(module):
    name = module.partition(".")[2].partition(".")[0]
    return LAYERS.get(name, 0 if name.startswith("_") else 1)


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
