"""Endgame databases: perfect play with few pieces, from tables that are built on this machine."""

from engine.endgame.database import Database, Entry, Value
from engine.endgame.files import DatabaseError, Tally
from engine.endgame.material import Material

__all__ = ["Database", "DatabaseError", "Entry", "Material", "Tally", "Value"]
