"""The Engine, how it spends its time, and what it knows: weights, books and small endings."""

from engine.search.deepening import Search
from engine.search.engine import Engine
from engine.search.limits import DEFAULT_LIMITS, Limits

__all__ = ["DEFAULT_LIMITS", "Engine", "Limits", "Search"]
