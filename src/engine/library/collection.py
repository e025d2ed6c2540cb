"""Asks a collection's index which games reach a position or have a player, and what was played next."""

import json
import os
import threading
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine._board import Move
from engine.board import Board
from engine.library.index import NO_RESULT, VISIT, next_code, open_index, position_key
from engine.variants import Variant, get_variant


class Entry(NamedTuple):
    """A game. `number` counts from 1 in its file."""

    file: str
    number: int
    variant: str
    white: str
    black: str
    event: str
    date: str
    result: str


class MoveTally(NamedTuple):
    move: Move
    games: int
    white_wins: int
    draws: int
    black_wins: int


class Findings(NamedTuple):
    games: int
    moves: list[MoveTally]  # the most played first
    entries: list[Entry]  # the first few


def _words(name: str) -> list[str]:
    """Without case or accents, in any order."""
    letters = unicodedata.normalize("NFKD", name.casefold().translate({0x131: "i", 0x142: "l", 0xF8: "o"}))
    return "".join(each if each.isalnum() else " " for each in letters if not unicodedata.combining(each)).split()


class Collection:
    """A file of games. It is indexed when first opened, and again after it has changed. Any thread may ask it."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        variant: str | Variant | None = None,
        *,
        encoding: str | None = None,
        on_game: Callable[[int], object] = lambda number: None,
    ) -> None:
        self.path, self._lock = Path(path), threading.Lock()
        self._index = open_index(self.path, None if variant is None else get_variant(variant), encoding, on_game)
        ((self.bad_games, inferred, leads),) = self._rows("SELECT bad_games, inferred, leads FROM about")
        self.inferred: Counter[str] = Counter(json.loads(inferred))  # the games whose variant was, by its name
        self._leads = np.frombuffer(leads, np.int8)  # by game number

    def __len__(self) -> int:
        return len(self._leads) - 1

    def close(self) -> None:
        self._index.close()

    def entry(self, number: int) -> Entry:
        return Entry(str(self.path), *self._rows("SELECT * FROM games WHERE number = ?", number)[0])

    def text(self, number: int) -> str:
        """The game as the file has it, with a `*` if it had no end."""
        return str(self._rows("SELECT text FROM texts WHERE number = ?", number)[0][0], "utf-8")

    def _rows(self, query: str, *arguments: object) -> list[Any]:
        with self._lock:
            return self._index.execute(query, arguments).fetchall()

    @cached_property
    def _players(self) -> list[tuple[str, bytes]]:
        return [(" ".join(_words(name)), games) for name, games in self._rows("SELECT name, games FROM players")]

    def _games_of(self, player: str) -> NDArray[np.bool_]:
        words, chosen = _words(player) or [player], np.zeros(len(self._leads), np.bool_)
        found = [games for name, games in self._players if all(word in name for word in words)]
        chosen[np.frombuffer(b"".join(found), np.uint32)] = True
        return chosen

    def matches(self, board: Board | None, player: str | None) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """The games, in order, and of each White's lead and the `next` of its first visit to the board."""
        if board is None:
            games = np.arange(1, len(self._leads))
            following = np.zeros_like(games)
        else:
            key = position_key(board)
            rows = self._rows("SELECT data FROM visits WHERE last >= ? AND first <= ? ORDER BY place", key, key)
            visits = np.frombuffer(b"".join(data for (data,) in rows), VISIT)
            visits = visits[visits["key"] == key]
            visits = visits[np.diff(visits["game"], prepend=0) != 0]
            games, following = visits["game"], visits["next"]
        kept = self._games_of(player)[games] if player else slice(None)
        return games[kept], self._leads[games[kept]], following[kept]


def search(
    collections: Sequence[Collection], board: Board | None = None, player: str | None = None, limit: int = 20
) -> Findings:
    """The games whose main line reaches the board, in any order, and that have a name with all of `player`'s words."""
    found = [each.matches(board, player) for each in collections]
    entries = [
        each.entry(int(number))
        for each, (games, _, _) in zip(collections, found, strict=True)
        for number in games[:limit]
    ]
    leads, following = (np.concatenate([each[part] for each in found] or [np.zeros(0, np.int8)]) for part in (1, 2))
    moves = []
    for move in [] if board is None else board.legal_moves:
        assert board is not None
        after = board.copy()
        after.push(move)
        black_wins, draws, white_wins, unknown = np.bincount(
            leads[following == next_code(after)] + 1, minlength=NO_RESULT + 2
        ).tolist()
        if games := black_wins + draws + white_wins + unknown:
            moves.append(MoveTally(move, games, white_wins, draws, black_wins))
    return Findings(len(leads), sorted(moves, key=lambda each: -each.games), entries[:limit])
