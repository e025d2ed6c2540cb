"""Game collections, searched by position or player. The user's files are only ever read."""

from engine.library.collection import Collection, Entry, Findings, MoveTally, search

__all__ = ["Collection", "Entry", "Findings", "MoveTally", "search"]
