"""Crownhead: a draughts engine for American checkers, Turkish dama, International and the rest of `VARIANTS`."""

from importlib import import_module
from types import ModuleType

from engine._board import Move
from engine._support.version import __version__
from engine.board import Board
from engine.errors import AmbiguousMoveError, FenError, IllegalMoveError, MalformedMoveError, MoveError
from engine.pieces import Color, Outcome, Piece
from engine.results import Line, Score, SearchResult
from engine.search import Engine, Limits, Search
from engine.search.levels import LEVELS, Level
from engine.search.options import OPTIONS
from engine.timing import Clock
from engine.variants import VARIANTS, Variant, get_variant

__all__ = [
    "LEVELS",
    "OPTIONS",
    "VARIANTS",
    "AmbiguousMoveError",
    "Board",
    "Clock",
    "Color",
    "Engine",
    "FenError",
    "IllegalMoveError",
    "Level",
    "Limits",
    "Line",
    "MalformedMoveError",
    "Move",
    "MoveError",
    "Outcome",
    "Piece",
    "Score",
    "Search",
    "SearchResult",
    "Variant",
    "__version__",
    "get_variant",
]
_LAZY_MODULES = ("batch", "coach", "endgame", "learn", "library", "match", "pdn", "protocols", "workbench")


def __getattr__(name: str) -> ModuleType:
    """`engine.pdn` and its like load on first use, so that a protocol starts quickly."""
    if name in _LAZY_MODULES:
        return import_module(f"engine.{name}")
    raise AttributeError(f"module 'engine' has no attribute {name!r}")
