"""Plays against any engine: Crownhead in process, or a program that speaks the UCI-like protocol, Hub or DXP."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.protocols.clients import open_player
    from engine.protocols.errors import (
        EngineCrashError,
        EngineError,
        EngineIllegalMoveError,
        EngineRefusedError,
        EngineStallError,
    )
    from engine.protocols.player import Player, PlayResult, Thought
    from engine.protocols.spec import EngineSpec
    from engine.search import Limits
    from engine.timing import TimeControl

__all__ = [
    "EngineCrashError",
    "EngineError",
    "EngineIllegalMoveError",
    "EngineRefusedError",
    "EngineSpec",
    "EngineStallError",
    "Limits",
    "PlayResult",
    "Player",
    "Thought",
    "TimeControl",
    "open_player",
]


def __getattr__(name: str) -> object:
    """The clients load on first use, so that the engine's own end of a protocol starts quickly."""
    for module in ("errors", "spec", "player", "clients") if name in __all__ else ():
        found = getattr(import_module(f"{__name__}.{module}"), name, None)
        if found is not None:
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
