"""The rules, the evaluation and the search over NumPy arrays of positions, on all cores."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine._alphabeta.table import TranspositionTable
from engine._alphabeta.worker import MAX_DEPTH, Control, Worker
from engine._board import Move, unpack_runs
from engine._support.checks import MAX_THREADS, check_range
from engine._support.threads import all_threads, map_in_threads
from engine.batch._loops import MAX_GAME_PLIES, Rows
from engine.batch.records import load_records
from engine.board import Board, rule_set_for
from engine.pdn import Game
from engine.pieces import Color
from engine.search.weights import load_weights
from engine.variants import Variant, get_variant

__all__ = ["MOVE", "NO_ACTION", "POSITION", "Games", "Moves", "Positions", "Result", "read_selfplay"]

POSITION = np.dtype(
    [
        ("white", np.uint64),
        ("black", np.uint64),
        ("kings", np.uint64),
        ("idle", np.uint16),  # These three count plies for the draw rules; in Frisian, `held` has the kings' runs.
        ("settled", np.uint16),
        ("held", np.uint16),
        ("turn", np.uint8),
        ("reserved", np.uint8),
    ]
)
MOVE = np.dtype([("captured", np.uint64), ("origin", np.uint8), ("target", np.uint8), ("crowns", np.bool_)])
NO_ACTION = -1

T = TypeVar("T")
_CHUNK = 1 << 15
_SEARCH_CHUNK = 512  # Fixed, so that scores do not depend on the number of threads.
_GAME_CHUNK = 256
_REFUSED = 255


class Result(IntEnum):
    PLAYING = 0
    WHITE_WINS = 1
    BLACK_WINS = 2
    DRAW = 3


class Moves(NamedTuple):
    """Position i has `moves[offsets[i]:offsets[i + 1]]`, in the order of `Board.legal_moves`."""

    moves: NDArray[np.void]
    offsets: NDArray[np.int64]


class Games(NamedTuple):
    """Game i is `positions[offsets[i]:offsets[i + 1]]`, its first and last position included."""

    positions: "Positions"
    offsets: NDArray[np.int64]
    results: NDArray[np.int8]


def _offsets(counts: NDArray[np.int32]) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def _action(move: Move, relative: bool) -> int:
    squares = move.variant.squares
    action = (move.origin - 1) * squares + move.target - 1
    return squares**2 - 1 - action if relative and move.color is Color.BLACK else action


def _row(board: Board) -> tuple[int, ...]:
    return (*board.bitboards, *board.draw_counters, board.turn, 0)


def read_selfplay(folder: str | os.PathLike[str]) -> NDArray[np.void]:
    """The records of `crownhead selfplay`, with the scores and results of `Positions.from_selfplay`."""
    return load_records([Path(folder)])[1]


class Positions:
    """Immutable positions of one variant, from a copy of a POSITION array. `threads` defaults to all cores."""

    def __init__(self, variant: str | Variant, array: NDArray[np.void], *, threads: int | None = None) -> None:
        if not isinstance(array, np.ndarray) or array.dtype != POSITION:
            raise TypeError("positions must be a NumPy array of dtype engine.batch.POSITION")
        if array.ndim != 1:
            raise ValueError(f"positions must have one dimension, not shape {array.shape}")
        self._variant = get_variant(variant)
        self._threads = check_range("threads", all_threads() if threads is None else threads, 1, MAX_THREADS)
        self._array = np.array(array, order="C")
        valid = self._filled(np.empty(len(self), np.bool_), Rows.check)
        if not valid.all():
            raise ValueError(f"row {np.argmin(valid)} is not a position of {self._variant.title}")

    @classmethod
    def from_boards(cls, boards: Iterable[Board], *, threads: int | None = None) -> "Positions":
        boards = list(boards)
        if not all(isinstance(board, Board) for board in boards):
            raise TypeError("expected Board objects")
        if len({board.variant for board in boards}) != 1:
            raise ValueError("there must be at least one board, and all of one variant")
        return cls(boards[0].variant, np.array(list(map(_row, boards)), POSITION), threads=threads)

    @classmethod
    def from_games(cls, games: Iterable[Game], *, threads: int | None = None) -> "Positions":
        """Each game's main line, its first and last position included."""
        variants, parts = set(), []
        for game in games:
            if not isinstance(game, Game):
                raise TypeError("expected games, such as those of engine.pdn.read(file)")
            variants.add(game.variant)
            parts.append(np.array([_row(board) for board, _ in game.positions()], POSITION))
        if len(variants) != 1:
            raise ValueError("there must be at least one game, and all of one variant")
        return cls(variants.pop(), np.concatenate(parts), threads=threads)

    @classmethod
    def from_selfplay(cls, folder: str | os.PathLike[str], *, threads: int | None = None) -> "Positions":
        """The records of `crownhead selfplay`, in their order. They keep no counts of the draw rules."""
        variant, records = load_records([Path(folder)])
        array, is_white = np.zeros(len(records), POSITION), records["side"] == Color.WHITE
        array["white"] = np.where(is_white, records["own"], records["foe"])
        array["black"] = np.where(is_white, records["foe"], records["own"])
        array["kings"], array["turn"] = records["kings"], records["side"]
        return cls(variant, array, threads=threads)

    @classmethod
    def start(cls, variant: str | Variant, count: int, *, threads: int | None = None) -> "Positions":
        """So many copies of the starting position."""
        one = cls.from_boards([Board(variant)], threads=threads)
        return one._with(np.repeat(one._array, check_range("count", count, 0, 2**40)))

    @property
    def variant(self) -> Variant:
        return self._variant

    @property
    def array(self) -> NDArray[np.void]:
        """A read-only view, of dtype POSITION."""
        return np.frombuffer(self._array.data.toreadonly(), POSITION) if len(self) else self._array

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, index: Any) -> "Positions":
        """Those at an index, a slice, a mask or an array of indices."""
        chosen = np.ascontiguousarray(self._array[index]).reshape(-1)
        if chosen.dtype != POSITION:
            raise TypeError("the index must pick positions; read fields through `array`")
        return self._with(chosen)

    def boards(self) -> Iterator[Board]:
        rule_set = rule_set_for(self._variant)
        for white, black, kings, turn, held in self._array[["white", "black", "kings", "turn", "held"]].tolist():
            yield Board.from_bitboards(self._variant, Color(turn), white, black, kings, unpack_runs(rule_set, held))

    def move_counts(self) -> NDArray[np.int32]:
        return self._filled(np.empty(len(self), np.int32), Rows.count_moves)

    def legal_moves(self) -> Moves:
        offsets = _offsets(self.move_counts())
        moves = np.empty(offsets[-1], MOVE)
        self._each(lambda rows, part: rows.list_moves(moves[offsets[part.start] : offsets[part.stop]]))
        return Moves(moves, offsets)

    def masks(self, *, relative: bool = False) -> NDArray[np.bool_]:
        """Shape (n, squares * squares): true at `(origin - 1) * squares + target - 1` for each legal move.

        `relative` numbers the squares on the board of `planes`, which is turned round when Black is to move.
        """
        masks = np.zeros((len(self), self._variant.squares**2), np.bool_)
        return self._filled(masks, lambda rows, part: rows.mark_moves(part, relative))

    def step(self, choices: ArrayLike) -> "Positions":
        """Plays the legal move with each index. A position with no legal move stays as it is."""
        return self._step(choices, by_action=False)

    def step_actions(self, actions: ArrayLike, *, relative: bool = False) -> "Positions":
        """Like `step`, by columns of `masks`. Of two captures with the same ends, the first is played."""
        return self._step(actions, by_action=True, relative=relative)

    def outcomes(self) -> NDArray[np.int8]:
        """A Result for each. The move-count draws apply; repetition needs a history, and does not."""
        return self._filled(np.empty(len(self), np.int8), Rows.judge)

    def planes(self) -> NDArray[np.uint8]:
        """Shape (n, 4, size, size): the mover's men and kings, then the foe's, with the mover at the bottom."""
        size = self._variant.size
        return self._filled(np.zeros((len(self), 4, size, size), np.uint8), Rows.draw_planes)

    def evaluate(self, *, weights: str | Path | None = None) -> NDArray[np.int16]:
        """Static scores for the side to move."""
        return self._search(0, weights, _CHUNK)[0]

    def search(self, depth: int, *, weights: str | Path | None = None) -> NDArray[np.int16]:
        """Scores for the side to move, as in `Score.value`. The same array always gives the same scores."""
        return self._search(check_range("depth", depth, 1, MAX_DEPTH), weights, _SEARCH_CHUNK)[0]

    def best_actions(
        self, depth: int, *, relative: bool = False, weights: str | Path | None = None
    ) -> NDArray[np.int64]:
        """The moves that `search` finds best, as columns of `masks`. NO_ACTION where no move is legal."""
        return self._search(check_range("depth", depth, 1, MAX_DEPTH), weights, _SEARCH_CHUNK, relative)[1]

    def actions_of(self, moves: Iterable[Move | str | None], *, relative: bool = False) -> NDArray[np.int64]:
        """The column of a legal move of each position, and NO_ACTION for None."""
        actions = [
            NO_ACTION if move is None else _action(board.parse_move(move), relative)
            for board, move in zip(self.boards(), self._one_each(list(moves)), strict=True)
        ]
        return np.array(actions, np.int64)

    def moves_of(self, actions: ArrayLike, *, relative: bool = False) -> list[Move | None]:
        """The reverse of `actions_of`. Of two captures with the same ends, it gives the first."""
        moves = []
        for row, (board, action) in enumerate(zip(self.boards(), self._choices(actions).tolist(), strict=True)):
            moves.append(next((move for move in board.legal_moves if _action(move, relative) == action), None))
            if moves[-1] is None and action != NO_ACTION:
                raise ValueError(f"action {action} is not a legal move of position {row}")
        return moves

    def random_games(self, seed: int, *, max_plies: int = 400) -> Games:
        """One game of uniformly random moves from each position, under all the draw rules."""
        check_range("seed", seed, 0, 2**64 - 1)
        check_range("max_plies", max_plies, 0, MAX_GAME_PLIES)
        lengths, results = np.empty(len(self), np.int32), np.empty(len(self), np.int8)

        def play(rows: Rows, part: slice) -> bytes:
            room = np.empty((part.stop - part.start) * (max_plies + 1), POSITION)
            return room[: rows.play_out(room, lengths[part], results[part], seed, part.start, max_plies)].tobytes()

        played = np.frombuffer(b"".join(self._each(play, _GAME_CHUNK)), POSITION)
        return Games(self._with(played), _offsets(lengths), results)

    def _with(self, array: NDArray[np.void]) -> "Positions":
        """Positions that the rules made, which need no check."""
        derived = object.__new__(Positions)
        derived._variant, derived._threads, derived._array = self._variant, self._threads, array
        return derived

    def _each(
        self, work: Callable[[Rows, slice], T], chunk: int = _CHUNK, abandon: Callable[[], object] | None = None
    ) -> list[T]:
        def run(start: int) -> T:
            part = slice(start, min(start + chunk, len(self)))
            return work(Rows(rule_set_for(self._variant), self._array[part]), part)

        starts = range(0, len(self), chunk)
        if abandon:
            return map_in_threads(run, starts, self._threads, abandon)
        return map_in_threads(run, starts, self._threads) if len(starts) > 1 else [run(start) for start in starts]

    def _filled(self, out: NDArray[Any], fill: Callable[[Rows, NDArray[Any]], None]) -> NDArray[Any]:
        self._each(lambda rows, part: fill(rows, out[part]))
        return out

    def _one_each(self, moves: list[T]) -> list[T]:
        if len(moves) != len(self):
            raise ValueError(f"expected one move for each of the {len(self):,} positions, not {len(moves):,}")
        return moves

    def _choices(self, choices: ArrayLike) -> NDArray[Any]:
        given = np.asarray(choices)
        if given.shape != (len(self),):
            raise ValueError(f"expected one choice for each position, shape ({len(self)},), not {given.shape}")
        if given.dtype.kind not in "iu" and len(self):
            raise TypeError(f"choices must be integers, not {given.dtype}")
        return given

    def _step(self, choices: ArrayLike, by_action: bool, relative: bool = False) -> "Positions":
        given = self._choices(choices)
        chosen, after = np.ascontiguousarray(given, np.int64), np.empty(len(self), POSITION)
        self._each(lambda rows, part: rows.step(after[part], chosen[part], by_action, relative))
        refused = np.flatnonzero(after["turn"] == _REFUSED)
        if len(refused):
            raise ValueError(f"choice {given[refused[0]]} is not a legal move of position {refused[0]}")
        return self._with(after)

    def _search(
        self, depth: int, weights: str | Path | None, chunk: int, relative: bool = False
    ) -> tuple[NDArray[np.int16], NDArray[np.int64]]:
        evaluator, control = load_weights(self._variant, weights).evaluator(), Control()
        scores, actions = np.empty(len(self), np.int16), np.full(len(self), NO_ACTION, np.int64)
        own = threading.local()  # Fresh memory for each chunk would cost page faults, which threads take in turn.

        def score(rows: Rows, part: slice) -> None:
            if not hasattr(own, "worker"):
                own.worker, own.table = Worker(), TranspositionTable(1)
            own.worker.forget()
            own.table.clear()
            own.worker.prepare(Board(self._variant), own.table, evaluator, None, control, None, 0, True)
            rows.score(scores[part], actions[part], relative, own.worker, depth)

        self._each(score, chunk, control.stop)
        return scores, actions
