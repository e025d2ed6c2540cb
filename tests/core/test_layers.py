import re
from pathlib import Path

import engine

PACKAGE = Path(engine.__file__).parent
LAYERS = {"__main__": 4, "cli": 4, "web": 4, "match": 3, "coach": 3, "learn": 3, "casual": 3, "protocols": 2, "pdn": 2}
# What the core's entry points return or raise is defined in plain Python.
SHARED_WITH_THE_CORE = {"pieces", "errors"}


def layer(name):
    return LAYERS.get(name, 0 if name.startswith("_") and name != "__init__" else 1)


def test_imports_run_one_way():
    upward = []
    sources = [path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".pyx", ".pxd")]
    for path in sources:
        importer = path.relative_to(PACKAGE).parts[0].partition(".")[0]
        for imported in re.findall(r"^\s*(?:from|c?import) engine\.(\w+)", path.read_text(encoding="utf-8"), re.M):
            if layer(imported) > layer(importer) and imported not in SHARED_WITH_THE_CORE:
                upward.append((path.name, imported))
    assert (len(sources) > 50, upward) == (True, [])
