"""Chooses moves in positions that the tables hold, so that a win is brought home."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from engine._board import Move
from engine.board import Board
from engine.endgame._play import PROVEN_WIN, Lookahead, SearchOracle
from engine.endgame._probe import DRAW, EXACT_PIECES, Prober
from engine.endgame.shelf import shared_shelf
from engine.results import Line, Score, SearchResult
from engine.variants import Variant

_PROBES = 20_000  # for one move: a few milliseconds
_LOOKAHEAD_PLIES = 4
_LINE_PLIES = 30


class _Option(NamedTuple):
    move: Move
    code: int  # that the position has by this move (see _code.pxd)
    preference: tuple[int, ...]

    @property
    def wins(self) -> bool:
        return self.code != DRAW and self.code % 2 == 1


def _options(prober: Prober, board: Board, moves: Sequence[Move]) -> list[_Option]:
    """Best first, with no draw rule. Empty if any move leads beyond the tables."""
    exact, found = sum(board.material) <= EXACT_PIECES, []
    for move in moves:
        board.push(move)
        after, measured = prober.distance(board), exact or board.reversible_plies > 0
        board.pop()
        if after is None:
            return []
        code = DRAW if after == DRAW else 1 + (after if measured else after % 2)
        sign = 0 if after == DRAW else 1 if code % 2 else -1
        preference = (sign, -sign * code, after == 0, len(move.captured), move.crowns, -sign * after)
        found.append(_Option(move, code, preference))
    return sorted(found, key=lambda option: option.preference, reverse=True)


def best_line(prober: Prober, board: Board, plies: int) -> list[Move]:
    """Up to `plies` of best play. It ends with the game, or with the first move of a draw."""
    board, line = board.copy(), list[Move]()
    while len(line) < plies and (options := _options(prober, board, board.legal_moves)):
        line.append(board.push(options[0].move))
        if options[0].code == DRAW:
            break
    return line


def _share_of_losing_replies(prober: Prober, board: Board) -> float:
    replies = _options(prober, board, board.legal_moves)
    return sum(reply.code % 2 == 0 for reply in replies) / max(len(replies), 1)


class _Judge:
    """Scores moves under the draw rules of the game."""

    def __init__(self, prober: Prober, lookahead: Lookahead, board: Board) -> None:
        self._prober, self._lookahead, self._board = prober, lookahead, board
        self._exact = sum(board.material) <= EXACT_PIECES
        lookahead.probes_left = _PROBES
        # A game that is played on past a draw is still played to win.
        self._rules_apply = not board.is_game_over()

    def rank(self, option: _Option) -> tuple[Score, float]:
        """The move's score, and what decides among equals: a quick win, or the opponent's chance to go wrong."""
        self._board.push(option.move)
        try:
            if option.code == DRAW:
                return Score(0), _share_of_losing_replies(self._prober, self._board)
            if self._rules_apply and not self._is_in_time():
                return Score(0), 2 if option.wins else -1
            if self._exact or not self._board.legal_moves:
                return Score.from_win_in(option.code if option.wins else -option.code), 0
            length = self._lookahead.length_of_loss(self._board, _LOOKAHEAD_PLIES) if option.wins else None
            if length is not None:
                return Score.from_win_in(length + 1), 0
            return Score(PROVEN_WIN - option.code if option.wins else option.code - PROVEN_WIN), 0
        finally:
            self._board.pop()

    def _is_in_time(self) -> bool:
        outcome = self._board.outcome()
        return outcome.winner is not None if outcome else self._lookahead.is_in_time(self._board) is not False


class Adviser:
    """An engine's use of the tables of up to `pieces` in a folder: inside its search, and instead of one."""

    def __init__(self, variant: Variant, folder: Path, pieces: int) -> None:
        self.shelf = shared_shelf(variant, folder)
        self._pieces = min(pieces, max((material.pieces for material in self.shelf.files), default=0))
        self._lookahead = Lookahead(self.shelf.prober)
        self.oracle = SearchOracle(self.shelf.prober, self._pieces)

    def advise(self, board: Board, moves: Sequence[Move], line_count: int) -> SearchResult | None:
        """The answer to a search among `moves`, or None if the tables do not hold them all."""
        if sum(board.material) > self._pieces:
            return None
        prober, board, started = self.shelf.prober, board.copy(), time.perf_counter()
        judge, lines = _Judge(prober, self._lookahead, board), list[Line]()
        ranks = {option.move: judge.rank(option) for option in _options(prober, board, moves)}
        for move in sorted(ranks, key=ranks.__getitem__, reverse=True)[:line_count]:
            score = ranks[move][0]
            # Where the length of a win comes from looking ahead, the tables' own line would not show it.
            short = lines or (score.win_in and sum(board.material) > EXACT_PIECES)
            board.push(move)
            lines.append(Line((move, *best_line(prober, board, 1 if short else _LINE_PLIES)), score))
            board.pop()
        if not lines:
            return None
        (pv, score), seconds = lines[0], time.perf_counter() - started
        return SearchResult(pv, score, tuple(lines), len(pv), len(pv), len(moves), seconds, endgame_hits=len(moves))
