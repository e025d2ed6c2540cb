"""Game collections, searched by position, pattern, player and tags. The user's files are only ever read."""

from engine.library.collection import Collection, Entry
from engine.library.findings import Findings, MoveTally, Side, search

__all__ = ["Collection", "Entry", "Findings", "MoveTally", "Side", "search"]
