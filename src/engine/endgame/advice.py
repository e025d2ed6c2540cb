"""Chooses moves in positions that the tables hold, so that a win is brought home."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from engine._alphabeta.worker import LIKELY_WIN, PROVEN, PROVEN_WIN
from engine._board import Move
from engine.board import Board, rule_set_for
from engine.endgame._lookahead import AS_FAST, TOO_LATE, UNSURE, Lookahead
from engine.endgame._oracle import SearchOracle
from engine.endgame._probe import DRAW, EXACT_PIECES, Prober
from engine.endgame.shelf import shared_shelf
from engine.results import Line, Score, SearchResult
from engine.variants import Variant

_SLICE_PROBES = 10_000  # between two looks at the clock: a few milliseconds
_LOOKAHEAD_PLIES = 4
_LINE_PLIES = 30
# Among moves that score as draws. Between them lies the share of losing replies to one that the tables draw too.
_LATE_WIN, _LATE_LOSS = 2, -1

Rank = tuple[Score, float]


class _Option(NamedTuple):
    move: Move
    code: int  # that the position has by this move (see _code.pxd)
    preference: tuple[int, ...]

    @property
    def wins(self) -> bool:
        return self.code != DRAW and self.code % 2 == 1

    @property
    def hope(self) -> Rank:
        """A move of this rank is as good as this one can turn out to be, if it comes earlier among the options."""
        return (Score(PROVEN), 0) if self.wins else (Score(0), 1 if self.code == DRAW else _LATE_LOSS)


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


def best_line(
    prober: Prober, board: Board, plies: int, is_spoiled: Callable[[Move], bool] = lambda move: False
) -> list[Move]:
    """Up to `plies` of best play, pushed on the board. It ends with the game, or with the first move of a draw."""
    line: list[Move] = []
    while len(line) < plies and (options := _options(prober, board, board.legal_moves)):
        option = next((each for each in options if each.wins and not is_spoiled(each.move)), options[0])
        line.append(board.push(option.move))
        if option.code == DRAW:
            break
    return line


def _share_of_losing_replies(prober: Prober, board: Board) -> float:
    replies = _options(prober, board, board.legal_moves)
    return sum(reply.code % 2 == 0 for reply in replies) / max(len(replies), 1)


class _Judge:
    """Scores the moves of one position under the draw rules of its game."""

    def __init__(self, prober: Prober, lookahead: Lookahead, board: Board, patience: Callable[[int], bool]) -> None:
        self._prober, self._lookahead, self._patience = prober, lookahead, patience
        # A game that is played on past a draw is still played to win, as if it began here.
        self._board = board.without_history() if board.is_game_over() else board.copy()
        self._exact = sum(board.material) <= EXACT_PIECES
        self._knows_lengths = True  # not after a quicker win that may hold, but at an unknown length
        self._probes = lookahead.probes_left = _SLICE_PROBES

    def best_lines(self, moves: Sequence[Move], line_count: int) -> list[Line]:
        options = _options(self._prober, self._board, moves)
        ranks: dict[Move, Rank] = {
            each.move: (Score.from_win_in(length + 1), 0)
            for each in options
            if each.wins and not self._exact and (length := self._length_after(each.move)) is not None
        }
        for option in (each for each in options if each.move not in ranks):
            if sum(rank >= option.hope for rank in ranks.values()) >= line_count:
                break
            ranks[option.move] = self._rank(option)
        best = sorted(ranks, key=ranks.__getitem__, reverse=True)[:line_count]
        return [self._line(move, ranks[move][0], is_first=move is best[0]) for move in best]

    def _after(self, move: Move) -> Board:
        board = self._board.copy()
        board.push(move)
        return board

    def _length_after(self, move: Move) -> int | None:
        board = self._after(move)
        is_drawn = board.legal_moves and board.is_game_over()
        return None if is_drawn else self._lookahead.length_of_loss(board, _LOOKAHEAD_PLIES)

    def _rank(self, option: _Option) -> Rank:
        after, sign = self._after(option.move), 1 if option.wins else -1
        if option.code == DRAW:
            return Score(0), _share_of_losing_replies(self._prober, after)
        timing = self._timing(after)
        while timing == UNSURE and self._lookahead.probes_left <= 0 and self._patience(self._probes):
            self._lookahead.probes_left = _SLICE_PROBES
            self._probes += _SLICE_PROBES
            timing = self._timing(after)
        if timing == TOO_LATE:
            return Score(0), _LATE_WIN if option.wins else _LATE_LOSS
        if timing == AS_FAST and (self._knows_lengths or not option.wins) and (self._exact or not after.legal_moves):
            return Score.from_win_in(sign * option.code), 0
        self._knows_lengths = False
        return Score(sign * ((LIKELY_WIN if timing == UNSURE else PROVEN_WIN) - option.code)), 0

    def _timing(self, board: Board) -> int:
        outcome = board.outcome()
        return self._lookahead.timing(board) if outcome is None else TOO_LATE if outcome.winner is None else AS_FAST

    def _line(self, move: Move, score: Score, is_first: bool) -> Line:
        """The tables' own line would not show a draw by a count, or a length that comes from looking ahead."""
        board = self._after(move)

        def is_spoiled(move: Move) -> bool:
            board.push(move)
            timing = self._timing(board)
            board.pop()
            return timing == TOO_LATE or (timing == UNSURE and score.is_proven)

        is_long = is_first and score.is_decisive and (self._exact or not score.win_in)
        self._lookahead.probes_left = 0
        return Line((move, *best_line(self._prober, board, _LINE_PLIES if is_long else 1, is_spoiled)), score)


class Adviser:
    """An engine's use of the tables of up to `pieces` in a folder: inside its search, and instead of one."""

    def __init__(self, variant: Variant, folder: Path, pieces: int) -> None:
        self.shelf = shared_shelf(variant, folder)
        self.pieces = min(pieces, max((material.pieces for material in self.shelf.files), default=0))
        self._lookahead = Lookahead(self.shelf.horizons(rule_set_for(variant)))  # now, and not on a game's clock

    def forget(self) -> None:
        """What it has proven, which would let the next answer prove more."""
        self._lookahead = Lookahead(self._lookahead.horizons)

    def oracle(self, board: Board) -> SearchOracle:
        return SearchOracle(self.shelf.horizons(board.rule_set), self.pieces)

    def holds(self, board: Board) -> bool:
        return sum(board.material) <= self.pieces and bool(_options(self.shelf.prober, board.copy(), board.legal_moves))

    def advise(
        self, board: Board, moves: Sequence[Move], line_count: int, patience: Callable[[int], bool]
    ) -> SearchResult | None:
        """The answer to a search among `moves`, or None if the tables do not hold them all."""
        if sum(board.material) > self.pieces:
            return None
        started, horizons = time.perf_counter(), self.shelf.horizons(board.rule_set)
        if horizons is not self._lookahead.horizons:
            self._lookahead = Lookahead(horizons)
        lines = _Judge(self.shelf.prober, self._lookahead, board, patience).best_lines(moves, line_count)
        if not lines:
            return None
        (pv, score), seconds = lines[0], time.perf_counter() - started
        return SearchResult(pv, score, tuple(lines), len(pv), len(pv), len(moves), seconds, endgame_hits=len(moves))
