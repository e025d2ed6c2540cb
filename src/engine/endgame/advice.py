"""Chooses moves in positions that the tables hold, so that a win is brought home."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from engine._alphabeta.worker import LIKELY_WIN, PROVEN, PROVEN_WIN
from engine._board import Move
from engine.board import Board, rule_set_for
from engine.endgame._gauge import Gauge
from engine.endgame._lookahead import AS_FAST, TOO_LATE, UNSURE, Lookahead
from engine.endgame._oracle import SearchOracle
from engine.endgame._probe import DRAW, EXACT_PIECES, Prober
from engine.endgame.shelf import shared_shelf
from engine.results import Line, Score, SearchResult
from engine.variants import Variant

_SLICE_PROBES = 10_000  # between two looks at the clock: a few milliseconds
_LOOKAHEAD_PLIES = 4
_LINE_PLIES = 30
_WIN = 1  # as a value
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


def _option(move: Move, after: int, is_measured: bool) -> _Option:
    """`after` is the code of the position that it leads to, of which only the value counts unless it `is_measured`."""
    code = DRAW if after == DRAW else 1 + (after if is_measured else after % 2)
    sign = 0 if after == DRAW else 1 if code % 2 else -1
    return _Option(move, code, (sign, -sign * code, after == 0, len(move.captured), move.crowns, -sign * after))


def _options(gauge: Gauge, board: Board, moves: Sequence[Move]) -> list[_Option]:
    """Best first, with no draw rule. Empty if any move leads beyond the tables.

    An exact distance may take a search, so a move that cannot be the best keeps the longest that it might have.
    """
    exact, spans = sum(board.material) <= EXACT_PIECES, []
    for move in moves:
        board.push(move)
        bounds, is_measured = gauge.prober.bounds(board), exact or board.reversible_plies > 0
        board.pop()
        if bounds is None:
            return []
        spans.append([_option(move, after, is_measured) for after in bounds])
    assured = max((min(each.preference[:2] for each in span) for span in spans), default=())
    found = []
    for least, most in spans:
        after = None
        if least.code != most.code and max(least.preference[:2], most.preference[:2]) >= assured:
            board.push(most.move)
            after = gauge.distance(board)
            board.pop()
        found.append(most if after is None else _option(most.move, after, True))
    return sorted(found, key=lambda option: option.preference, reverse=True)


def _must_capture(board: Board) -> bool:
    return any(move.is_capture for move in board.legal_moves[:1])


def best_line(
    gauge: Gauge, board: Board, plies: int, is_spoiled: Callable[[Move], bool] = lambda move: False
) -> list[Move]:
    """Up to `plies` of best play, pushed on the board. It ends with the game, or in a draw once no capture is due."""
    line: list[Move] = []
    while len(line) < plies and not gauge.is_stopped and (options := _options(gauge, board, board.legal_moves)):
        option = next((each for each in options if each.wins and not is_spoiled(each.move)), options[0])
        line.append(board.push(option.move))
        if option.code == DRAW and not _must_capture(board):
            break
    return line


def _values_after(prober: Prober, board: Board) -> list[int | None]:
    values = []
    for move in board.legal_moves:
        board.push(move)
        values.append(prober.value(board))
        board.pop()
    return values


def _share_of_losing_replies(prober: Prober, board: Board) -> float:
    replies = _values_after(prober, board)
    return replies.count(_WIN) / max(len(replies), 1)


class _Judge:
    """Scores the moves of one position under the draw rules of its game."""

    def __init__(self, lookahead: Lookahead, board: Board, patience: Callable[[int], bool]) -> None:
        self._gauge, self._lookahead, self._patience = lookahead.gauge, lookahead, patience
        # A game that is played on past a draw is still played to win, as if it began here.
        self._board = board.without_history() if board.is_game_over() else board.copy()
        self._exact = sum(board.material) <= EXACT_PIECES
        self._knows_lengths = True  # not after a quicker win that may hold, but at an unknown length
        self._probes = lookahead.probes_left = _SLICE_PROBES

    def best_lines(self, moves: Sequence[Move], line_count: int, *, in_full: bool) -> list[Line]:
        options = _options(self._gauge, self._board, moves)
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
        return [self._line(move, ranks[move][0], in_full=in_full and move is best[0]) for move in best]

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
            return Score(0), 0 if self._gauge.is_stopped else _share_of_losing_replies(self._gauge.prober, after)
        timing = self._timing(after)
        while timing == UNSURE and self._lookahead.probes_left <= 0 and self._may_go_on():
            self._lookahead.probes_left = _SLICE_PROBES
            self._probes += _SLICE_PROBES
            timing = self._timing(after)
        if timing == TOO_LATE:
            return Score(0), _LATE_WIN if option.wins else _LATE_LOSS
        if timing == AS_FAST and (self._knows_lengths or not option.wins) and (self._exact or not after.legal_moves):
            return Score.from_win_in(sign * option.code), 0
        self._knows_lengths = False
        return Score(sign * ((LIKELY_WIN if timing == UNSURE else PROVEN_WIN) - option.code)), 0

    def _may_go_on(self) -> bool:
        return not self._gauge.is_stopped and self._patience(self._probes)

    def _timing(self, board: Board) -> int:
        outcome = board.outcome()
        return self._lookahead.timing(board) if outcome is None else TOO_LATE if outcome.winner is None else AS_FAST

    def _line(self, move: Move, score: Score, in_full: bool) -> Line:
        """The tables' own line would not show a draw by a count, or a length that comes from looking ahead."""
        board = self._after(move)

        def is_spoiled(move: Move) -> bool:
            board.push(move)
            timing = self._timing(board)
            board.pop()
            return timing == TOO_LATE or (timing == UNSURE and score.is_proven)

        is_tables_own = (
            (self._exact or not score.win_in) if score.is_decisive else self._gauge.prober.value(board) == DRAW
        )
        self._lookahead.probes_left = 0
        return Line(
            (move, *best_line(self._gauge, board, _LINE_PLIES if in_full and is_tables_own else 1, is_spoiled)), score
        )


class Adviser:
    """An engine's use of the tables of up to `pieces` in a folder: inside its search, and instead of one."""

    def __init__(self, variant: Variant, folder: Path, pieces: int, cache_mb: int) -> None:
        self.shelf = shared_shelf(variant, folder, cache_mb)
        self.pieces = min(pieces, max((material.pieces for material in self.shelf.files), default=0))
        self._lookahead = Lookahead(self.shelf.horizons(rule_set_for(variant)))  # now, and not on a game's clock

    def forget(self) -> None:
        """What it has proven, which would let the next answer prove more."""
        self._lookahead = Lookahead(self._lookahead.horizons)

    def oracle(self, board: Board) -> SearchOracle:
        return SearchOracle(self.shelf.horizons(board.rule_set), self.pieces)

    def holds(self, board: Board) -> bool:
        values = _values_after(self.shelf.prober, board.copy()) if sum(board.material) <= self.pieces else []
        return bool(values) and None not in values

    @contextmanager
    def _looking_ahead(self, board: Board, patience: Callable[[int], bool]) -> Iterator[Lookahead]:
        horizons = self.shelf.horizons(board.rule_set)
        if horizons is not self._lookahead.horizons:
            self._lookahead = Lookahead(horizons)
        gauge = self._lookahead.gauge
        gauge.go_on_while(lambda: patience(1))  # Only time limits a measurement, since it always comes to an end.
        try:
            yield self._lookahead
        finally:
            gauge.go_on_while(None)

    def continued(self, board: Board, line: Line, patience: Callable[[int], bool]) -> Line:
        """A search's line, which ends where it enters the tables, with their best play after it."""
        board = board.copy()
        for move in line.pv:
            board.push(move)
        if sum(board.material) > self.pieces or board.is_game_over():
            return line
        with self._looking_ahead(board, patience) as lookahead:
            more = takewhile(lambda _: not board.is_game_over(), best_line(lookahead.gauge, board.copy(), _LINE_PLIES))
        return line._replace(pv=(*line.pv, *map(board.push, more)))  # The tables know no count that ends the game.

    def advise(
        self, board: Board, moves: Sequence[Move], line_count: int, patience: Callable[[int], bool], *, in_game: bool
    ) -> SearchResult | None:
        """The answer to a search among `moves`, or None if the tables do not hold them all."""
        if sum(board.material) > self.pieces:
            return None
        started = time.perf_counter()
        with self._looking_ahead(board, patience) as lookahead:
            lines = _Judge(lookahead, board, patience).best_lines(
                moves, line_count, in_full=not in_game or sum(board.material) <= EXACT_PIECES
            )
        if not lines:
            return None
        (pv, score), seconds = lines[0], time.perf_counter() - started
        return SearchResult(pv, score, tuple(lines), len(pv), len(pv), len(moves), seconds, endgame_hits=len(moves))
