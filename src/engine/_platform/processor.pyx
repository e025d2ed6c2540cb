"""Chooses among the builds of a module by what this processor can run."""
import os
from importlib import import_module
from importlib.util import find_spec

from engine._platform.intrinsics cimport instruction_level

_SUFFIXES = {"baseline": "", "avx2": "_avx2", "avx512": "_avx512"}


def instruction_sets():
    """Those that this processor has, widest last. CROWNHEAD_CPU names a widest one to use."""
    names = list(_SUFFIXES)
    cap = os.environ.get("CROWNHEAD_CPU") or "avx512"
    if cap not in names:
        raise ValueError(f"CROWNHEAD_CPU must be one of {', '.join(names)}, not {cap!r}")
    return names[: min(instruction_level(), names.index(cap)) + 1]


def widest(module):
    """Imports the fastest build of `module` that is safe here."""
    builds = [module + _SUFFIXES[name] for name in reversed(instruction_sets())]
    return import_module(next(filter(find_spec, builds)))
