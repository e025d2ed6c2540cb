"""The value of a position, and every move that reaches it."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from engine._alphabeta.worker import MAX_LINES, PROVEN_WIN
from engine._board import Move
from engine.board import Board, after
from engine.results import Line, Score
from engine.search import DEFAULT_LIMITS, Engine, Limits
from engine.search.levels import check_full_strength
from engine.search.small_endings import MAX_PIECES
from engine.solver.prover import Allowance, Prover

Aim = Literal["win", "draw"]  # A win reaches either.

DECIDED = 0.9  # the expected result from which a position that is not proven is judged to be won
_SEARCH_SHARE = 1 / 4  # of the limits; the proof search has the rest
_OTHER_KEYS_SHARE = 1 / 2  # of what is left once there is one
_TURNS = 4  # that the attempts on a win and on a loss take, since either may soon make the other needless
_UNHURRIED = Limits(depth=1)  # for a small ending, whose proofs take a few seconds at worst
_LEAST_FOR_A_LINE = 0.05  # seconds


class Solution(NamedTuple):
    value: str  # "win", "draw", "loss" or "unknown", for the side to move
    proven: bool  # A draw always is.
    keys: list[Line]  # best first; none if the value is unknown, and only proven ones if it is proven
    lines: list[Line]  # of every move


class Study:
    """What is known of the moves of a game that is not over: first by the tables or a search, and then by proofs."""

    def __init__(self, engine: Engine, board: Board, limits: Limits, moves: Sequence[Move] = ()) -> None:
        check_full_strength(engine.options)
        self.board, self._engine, self._limits = board.copy(), engine, limits
        self.moves = list(moves) or board.legal_moves
        self._is_exact = engine.has_table_for(board)
        self._seconds = math.inf if limits.movetime is None else limits.movetime
        self._provers = {
            "win": Prover(engine, self.board, board.turn, self._seconds),
            "draw": Prover(engine, self.board, board.turn.opponent, self._seconds),
        }
        self._allowance = Allowance(limits.nodes or math.inf, self._seconds)
        first_look = limits if self._is_exact else limits.scaled(_SEARCH_SHARE)
        is_small = self._is_exact and sum(board.material) <= MAX_PIECES
        result = engine.search(board, _UNHURRIED if is_small else first_look, multipv=MAX_LINES, searchmoves=moves)
        self._searched = {line.move: line for line in result.lines if result.depth}
        if limits.movetime is None and limits.nodes is None:
            self._allowance.nodes = result.nodes / _SEARCH_SHARE
        self._nodes = self._allowance.nodes
        self._allowance.spend(result.nodes)

    def reaches(self, move: Move, aim: Aim) -> bool | None:
        """None unless it is proven either way."""
        score = self._searched[move].score if move in self._searched else None
        if score and score.is_proven:
            return score.value > 0
        if score and self._is_exact:
            if not score.is_decisive:
                return aim == "draw"
            return aim == "draw" if (score.value > 0) == (aim == "draw") else None  # A count can only make it a draw.
        wins, loses = (self._provers[each].wins.get(move) for each in ("win", "draw"))
        if wins or loses:
            return bool(wins)
        return aim == "draw" if (wins if aim == "win" else loses) is False else None

    def prove(self, aim: Aim, moves: Sequence[Move], share: float = 1) -> None:
        """Spends up to that share of what is left on settling those moves."""
        allowance = self._allowance.part(share)
        while allowance and (unsettled := self._unsettled(aim, moves)):
            self._provers[aim].work_on(unsettled, allowance)

    def allow_again(self, times: float) -> None:
        """Starts a new allowance, of so many times the limits."""
        self._allowance = Allowance(self._nodes * times, self._seconds * times)

    def solve(self) -> None:
        """Looks for a proof of the value, and then for more keys."""
        for turns_left in range(_TURNS, 0, -1):
            for aim in ("win", "draw"):
                if not self._keys("win") and not (aim == "draw" and self._best().score.expected >= DECIDED):
                    share = 1 / turns_left / (2 if aim == "win" and self._unsettled("draw", self.moves) else 1)
                    self._provers[aim].work_on(self._unsettled(aim, self.moves), self._allowance.part(share))
        self.prove("win", self.moves, _OTHER_KEYS_SHARE)
        if not self._keys("win"):
            self.prove("draw", self.moves)

    def proven_value(self) -> tuple[str, Sequence[Move]]:
        def fails(aim: Aim) -> bool:
            return all(self.reaches(move, aim) is False for move in self.moves)

        if keys := self._keys("win"):
            return "win", keys
        if fails("win") and (keys := self._keys("draw")):
            return "draw", keys
        return ("loss", self.moves) if fails("draw") else ("unknown", [])

    def solution(self) -> Solution:
        lines = self._lines()
        value, keys = self.proven_value()
        if not (proven := value != "unknown"):
            expected = {line.move: line.score.expected for line in lines}
            winning = [move for move in expected if expected[move] >= DECIDED and self.reaches(move, "win") is None]
            if winning:
                value, keys = "win", winning
            elif max(expected.values()) <= 1 - DECIDED and len(lines) == len(self.moves) and not self._keys("draw"):
                value, keys = "loss", self.moves
        shown = [line.move for line in lines if line.move in keys][: 1 if value == "loss" else None]
        lines = [self.to_its_point(line) if line.move in shown else line for line in lines]
        return Solution(value, proven, [line for line in lines if line.move in keys], lines)

    def line_of(self, move: Move) -> Line:
        """A proof's line takes the place of the search's, unless that is proven itself."""
        line = self._searched.get(move, Line((move,), Score(0)))
        attack, defence = self._provers["win"], self._provers["draw"]
        if line.score.is_proven:
            return line
        for prover, sign in (attack, 1), (defence, -1):
            if prover.wins.get(move):
                pv = prover.line_from(move)
                return Line(pv, Score(sign * (PROVEN_WIN - len(pv))))
        if attack.wins.get(move) is False:
            return Line(attack.line_from(move), Score(0) if self.reaches(move, "draw") else min(line.score, Score(0)))
        return line._replace(score=max(line.score, Score(0))) if defence.wins.get(move) is False else line

    def to_its_point(self, line: Line) -> Line:
        """A line stops where the tables know the result, which may be straight after a sacrifice."""
        board = after(self.board, *line.pv)
        if board.is_game_over() or not (line.score.is_decisive or board.legal_moves[0].is_capture):
            return line
        if not self._engine.has_table_for(board):
            return line
        movetime = self._limits.movetime and max(self._limits.movetime / len(self.moves), _LEAST_FOR_A_LINE)
        rest = self._engine.search(board, _UNHURRIED, movetime=movetime).pv
        return line._replace(pv=(*line.pv, *(board.push(move) for move in rest if not board.is_game_over())))

    def _unsettled(self, aim: Aim, moves: Sequence[Move]) -> list[Move]:
        unknown = [] if self._is_exact else [move for move in moves if self.reaches(move, aim) is None]
        return self._provers[aim].open_among(unknown)

    def _keys(self, aim: Aim) -> list[Move]:
        return [move for move in self.moves if self.reaches(move, aim)]

    def _best(self) -> Line:
        return max(self._searched.values(), key=lambda line: line.score, default=Line((), Score(0)))

    def _lines(self) -> list[Line]:
        known = [move for move in self.moves if move not in self._searched and self.reaches(move, "win") is not None]
        lines = map(self.line_of, [*self._searched, *known] or self.moves[:1])
        return sorted(lines, key=lambda line: line.score, reverse=True)


def solution_of_a_finished_game(board: Board) -> Solution | None:
    if not (outcome := board.outcome()):
        return None
    return Solution(
        "draw" if outcome.winner is None else "win" if outcome.winner is board.turn else "loss", True, [], []
    )


def solve(
    engine: Engine,
    board: Board,
    limits: Limits | None = None,
    *,
    movetime: float | None = None,
    depth: int | None = None,
    nodes: int | None = None,
) -> Solution:
    """Proves the value if it can, on all the engine's threads. Otherwise it may judge a win or a loss, but no draw."""
    if solution := solution_of_a_finished_game(board):
        return solution
    study = Study(engine, board, Limits.of(limits, movetime=movetime, depth=depth, nodes=nodes) or DEFAULT_LIMITS)
    study.solve()
    return study.solution()
