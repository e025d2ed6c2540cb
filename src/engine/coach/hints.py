"""The best move, with the most pressing thing that is true of it."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from engine._board import Move
from engine.board import Board, after
from engine.casual.words import draw_reason
from engine.coach.judge import best_lines, played_out, stands_alone
from engine.coach.placement import Placement, passed, piece
from engine.coach.reasons import AHEAD, HALF_A_MAN, LOSING, STILL_ALIVE, allows, loses_by_force, merit, profit, sequel
from engine.coach.tally import Tally, gain, material_lead, must_capture, number, shown, tallies
from engine.pdn.writer import move_text, moves_text
from engine.results import Line
from engine.search import Engine, Limits

_PROBE = Limits(depth=10, nodes=30_000)  # enough for a shot
_CLEARLY_WORSE = 0.04  # in the expected result
_LIKELY_PLIES, _MOST_PLIES = 5, 12


class Hint(NamedTuple):
    line: Line
    reason: str  # it reads on from the move: "wins two men for one after 19x26 31x13"

    @property
    def move(self) -> Move:
        return self.line.move


def hint(
    engine: Engine,
    board: Board,
    limits: Limits | None = None,
    *,
    movetime: float | None = None,
    depth: int | None = None,
    nodes: int | None = None,
) -> Hint:
    """The best move, and what is good about it."""
    if not board.legal_moves:
        raise ValueError("the game is over: there is no legal move")
    lines = best_lines(engine, board, Limits.of(limits, movetime=movetime, depth=depth, nodes=nodes), 2).lines
    best, second = (played_out(engine, board, line) for line in (lines[0], lines[-1]))
    return explain(engine, board, best, second, is_second_best=True)


def explain(engine: Engine, board: Board, best: Line, other: Line, *, is_second_best: bool = False) -> Hint:
    """What is good about a line, beside that of another move."""
    if len(board.legal_moves) == 1:
        return Hint(best, "is the only legal move")
    return Hint(best, ". ".join(filter(None, _Purpose(engine, board, best, other).sentences(is_second_best))))


class _Purpose:
    """`best` is the line to explain, and `second` that of a worse move."""

    def __init__(self, engine: Engine, board: Board, best: Line, second: Line) -> None:
        self._engine, self._board, self._best, self._second = engine, board, best, second
        self._move, self._side, self._after = best.move, board.turn, after(board, best.move)

    def sentences(self, is_second_best: bool) -> tuple[str, ...]:
        board, best, second = self._board, self._best, self._second
        outcome = self._after.outcome()
        if outcome and outcome.winner is None:
            return (f"draws the game ({draw_reason(outcome, board.variant)})",)
        found = merit(board, best, second, is_second_best and stands_alone(best, second))
        if loses_by_force(best) and is_second_best:
            said = ["cannot save the game: every move loses by force"]
        elif best.score.expected <= LOSING:
            said = ["is the best try in a losing position", f"It {self._effect()}"]
        elif found.effect or found.danger:
            said = [str(found)]
        elif found.verdict:  # Where the piece stands is seldom why.
            said = [found.verdict, *(f"It {text}" for text in islice(self._tactics(), 1))]
        else:
            said = [self._effect()]
        is_a_choice = is_second_best and best.score.expected > LOSING and not str(found)
        return *said, self._likely_play(said[-1]), self._alternative() if is_a_choice else ""

    def _likely_play(self, said: str) -> str:
        """Nothing if the line has been shown."""
        likely = shown(self._best.pv, _LIKELY_PLIES)
        if len(likely) < 2 or f" after {move_text(self._after, likely[1])}" in said:
            return ""
        more = " and so on" * (len(likely) > _MOST_PLIES)
        return f"Play may go on {moves_text(self._after, likely[1:_MOST_PLIES])}{more}"

    def _effect(self) -> str:
        return next(self._tactics(), None) or str(Placement(self._board, self._best.pv))

    def _tactics(self) -> Iterator[str]:
        steps = (self._exchanges, self._defends, self._crowns, self._threatens)
        return (text for step in ((self._offers,) if self._board.variant.no_move_wins else steps) for text in step())

    def _takes(self) -> str:
        victims = self._move.captured
        return f"takes {piece(self._board, victims[0]) if len(victims) == 1 else f'{number(len(victims))} pieces'}"

    def _offers(self) -> Iterator[str]:
        """Where the aim is to lose one's pieces."""
        other = self._side.opponent
        if must_capture(self._after):
            taken = {len(reply.captured) for reply in self._after.legal_moves}
            pieces = "a piece" if min(taken) == 1 else f"{number(min(taken))} pieces"
            yield f"{f'{self._takes()}, and ' * self._move.is_capture}makes {other} take {pieces}"
        if self._move.is_capture:
            yield self._takes()
        replies = (after(self._after, reply) for reply in self._after.legal_moves)
        if not any(map(must_capture, replies)):
            yield f"leaves {other} no way to make {self._side} capture on the next move"
        yield "offers no piece yet, and waits for a better chance to give some away"

    def _exchanges(self) -> Iterator[str]:
        if not must_capture(self._after):
            if self._move.is_capture:
                yield self._takes()
            return
        pv = self._best.pv
        end = next((ply for ply in range(1, len(pv)) if not pv[ply].is_capture), len(pv))
        *_, tally = Tally(()), *tallies(self._board, pv[:end], self._side)
        if tally.lead < 0:
            yield self._sacrifice(tally)
        moves = sequel(self._board, pv[:end], 1)
        if tally.lead > 0:
            yield f"takes {tally.won.for_(tally.lost)}{moves}"
        is_ahead = material_lead(self._board, self._side) >= 1
        yield f"trades {tally.lost.for_(tally.won)}{moves}{', which suits the side that is ahead' * is_ahead}"

    def _sacrifice(self, first: Tally) -> str:
        """And what it is for."""
        # In a lost game the other side may return material to finish sooner, and that is nothing to promise.
        reach = _MOST_PLIES if self._best.score.expected > LOSING else 0
        for tally in tallies(self._board, self._best.pv, self._side):
            if (tally.lead >= 0 or tally.new_kings > 0) and (tally.is_forced or len(tally.moves) <= reach):
                reward = "makes a king" if tally.new_kings > 0 else "gets the material back"
                return f"gives up {first.lost.for_(first.won)}, but {reward}{sequel(self._board, tally.moves, 1)}"
        whole = next(tallies(self._board, self._best.pv, self._side), first)  # More sacrifices may follow.
        gives = f"gives up {whole.lost.for_(whole.won)}{sequel(self._board, whole.moves, 1)}"
        if self._best.score.expected >= AHEAD:
            return f"{gives}, and {self._side} still has the advantage"
        is_sound = self._best.score.expected >= STILL_ALIVE
        return f"{gives}, but keeps the game in balance" if is_sound else f"{gives}, which is the lesser evil"

    def _probe(self, board: Board, usual: int) -> Line | None:
        """A line that is clearly better for the side to move than the `usual` score."""
        result = self._engine.search(board, _PROBE, multipv=1)
        is_better = result.lines and result.score.value >= usual + HALF_A_MAN
        return played_out(self._engine, board, result.lines[0]) if is_better else None

    def _shot(self, board: Board, usual: int) -> tuple[Move, Tally] | None:
        """Such a line's first move, if it wins material by force."""
        line = self._probe(board, usual)
        tally = line and gain(board, line.pv, board.turn)
        return (tally.moves[0], tally) if tally and tally.is_forced and tally.lead > 0 else None

    def _defends(self) -> Iterator[str]:
        if gain(self._board, self._best.pv, self._side.opponent):
            return
        position = passed(self._board)
        if (threat := self._shot(position, -self._best.score.value)) and threat[0] not in self._best.pv[1:2]:
            move, tally = threat
            if move.is_capture:
                yield f"saves {piece(position, move.captured[0])} from {move_text(position, move)}"
            yield f"meets the threat of {move_text(position, move)}, which {profit(position, tally, move.color, 1)}"

    def _crowns(self) -> Iterator[str]:
        square = self._move.origin
        for ply, move in enumerate(shown(self._best.pv)):
            if square in move.captured:
                return
            if move.origin == square:
                square = move.target
                if move.crowns:
                    yield f"heads for a king on {move.variant.square_names[square]}" if ply else "makes a king"

    def _threatens(self) -> Iterator[str]:
        position = passed(self._after)
        if threat := self._shot(position, self._best.score.value):
            move, tally = threat
            if move.is_capture:
                yield f"attacks {piece(position, move.captured[0])}"
            yield f"threatens {move_text(position, move)}, which {profit(position, tally, move.color, 1)}"

    def _alternative(self) -> str:
        """What is wrong with the move that looks best at a glance, or else how the next best compares."""
        board = self._board
        others = [move for move in board.legal_moves if move != self._move]
        natural = self._engine.search(board, depth=1, multipv=1, searchmoves=others).pv[0]
        reply = None if natural.is_capture else self._probe(after(board, natural), -self._best.score.value)
        if trap := reply and allows(board, Line((natural, *reply.pv), -reply.score), self._best):
            return f"Beware of {move_text(board, natural)}: it {trap}"
        best, second = self._best.score, self._second.score
        if self._second.move == self._move:
            return ""
        if best.expected - second.expected < _CLEARLY_WORSE and best.value - second.value < HALF_A_MAN:
            return f"{move_text(board, self._second.move)} is about as good"
        return "The other moves are weaker"
