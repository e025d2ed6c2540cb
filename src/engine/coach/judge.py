"""Judges one move by what it does to the expected result."""

from collections.abc import Sequence
from typing import NamedTuple

from engine._board import Move
from engine.board import Board
from engine.coach.openings import is_theory
from engine.coach.reasons import (
    ALLOWS,
    HALF_A_MAN,
    STILL_ALIVE,
    WINNING,
    given_away,
    is_about_winning,
    merit,
    why_a_gift,
    why_bad,
)
from engine.coach.tally import REACH, gain, must_capture
from engine.results import Line, SearchResult
from engine.search import Engine, Limits
from engine.search.levels import check_full_strength
from engine.search.small_endings import MAX_PIECES

QUICK_LOOK = Limits(movetime=0.04)  # where no limit is given
# Falls in the expected result, on which a win is 1 and a draw a half.
MISTAKE, BLUNDER = 0.10, 0.25
ONLY_GOOD_MOVE = 0.15
SUSPICION = 0.6  # the share of a mark's threshold that earns a second look
_SECOND_LOOK = 8  # times the effort, before any mark is given
_THIRD_LOOK, _DOUBTFUL = 32, 0.22  # the same, for a mark on a smaller fall after a short search
_SHORT_SECONDS, _SHORT_NODES = 0.1, 400_000
_NOISE, _NOISE_NODES = 0.07, 100_000  # what a search of so many nodes may misjudge, which a mark must exceed as well
_PLAYING_OUT = Limits(depth=8, nodes=20_000)
VERDICTS = {"??": "blunder", "?": "mistake", "!": "good move"}


class Judgement(NamedTuple):
    """Both lines start in the position before the move, and their scores are the mover's."""

    played: Line
    best: Line
    mark: str = ""  # "??", "?", "!" or nothing
    reason: str = ""  # of a mark; it reads on from the move: "allows 18x9, which wins a man"
    forced: bool = False
    gives_away: bool = False  # material, for nothing

    @property
    def move(self) -> Move:
        return self.played.move

    @property
    def loss(self) -> float:
        """How far the move lowers the expected result."""
        return self.best.score.expected - self.played.score.expected

    @property
    def better(self) -> Line | None:
        """The line to have played instead of a mistake or a blunder."""
        return self.best if "?" in self.mark else None

    @property
    def punishment(self) -> Move | None:
        """The reply that the reason names, if it names one and not the better move."""
        return self.played.pv[1] if self.better and ALLOWS in self.reason else None

    @property
    def deserves_a_warning(self) -> bool:
        return self.mark == "??" or self.gives_away

    @property
    def verdict(self) -> str:
        """`blunder`, `mistake`, `good move`, `forced` or nothing."""
        return "forced" if self.forced else VERDICTS.get(self.mark, "")

    def unmarked(self) -> "Judgement":
        return Judgement(self.played, self.best, forced=self.forced)


def best_lines(
    engine: Engine, board: Board, limits: Limits, count: int = 1, moves: Sequence[Move] = ()
) -> SearchResult:
    check_full_strength(engine.options)
    return engine.search(board, limits or QUICK_LOOK, multipv=count, searchmoves=moves)


def longer(limits: Limits) -> Limits:
    return limits.scaled(_SECOND_LOOK)


def played_out(engine: Engine, board: Board, line: Line) -> Line:
    """A search may cut its line short, even in an exchange. This one is long enough to be spoken of."""
    pv: list[Move] = []
    board, planned = board.copy(), list(line.pv)
    while not board.is_game_over():
        is_enough = len(pv) >= REACH + 4 or sum(board.material) <= MAX_PIECES  # whose tables would have to be built
        if not planned and is_enough and not must_capture(board):
            break
        if not planned:
            legal = board.legal_moves
            planned = legal if len(legal) == 1 else list(engine.search(board, _PLAYING_OUT, multipv=1).pv[:2])
        pv.append(board.push(planned.pop(0)))
    return line._replace(pv=tuple(pv) or line.pv)


def stands_alone(best: Line, second: Line, lead: float = ONLY_GOOD_MOVE) -> bool:
    """The best of several lost causes earns no praise."""
    return best.score.expected >= max(STILL_ALIVE, second.score.expected + lead)


def judge_move(
    engine: Engine,
    board: Board,
    move: Move | str,
    limits: Limits | None = None,
    *,
    movetime: float | None = None,
    depth: int | None = None,
    nodes: int | None = None,
) -> Judgement:
    """Judges a move that is about to be played on the board. The limits are those of each search."""
    limits = Limits.of(limits, movetime=movetime, depth=depth, nodes=nodes) or QUICK_LOOK
    return judge(engine, board, board.parse_move(move), limits)


def judge(
    engine: Engine,
    board: Board,
    move: Move,
    limits: Limits,
    hindsight: Line | None = None,
    suspicion: float = SUSPICION,
) -> Judgement:
    """`hindsight` is the move's line, as an analysis of the moves after it has found it."""
    others = [other for other in board.legal_moves if other != move]
    if not others:
        line = hindsight or best_lines(engine, board, limits).lines[0]
        return Judgement(line, line, forced=True)

    def look(limits: Limits, strictness: float = 1, is_noisy: bool = False) -> Judgement:
        result = best_lines(engine, board, limits, moves=others)
        noise = is_noisy * _NOISE * (_NOISE_NODES / max(result.nodes, _NOISE_NODES)) ** 0.25
        played = hindsight or best_lines(engine, board, limits, moves=[move]).lines[0]
        return _weigh(engine, board, played, result.lines[0], strictness, noise)

    can_look_again = longer(limits) != limits
    judgement = look(limits, suspicion if can_look_again else 1)
    if judgement.mark and is_theory(board, move):
        return judgement.unmarked()
    if judgement.mark and can_look_again:
        judgement = look(longer(limits), is_noisy=True)
        if judgement.mark == "?" and not judgement.gives_away and judgement.loss < _DOUBTFUL and _is_short(limits):
            return look(limits.scaled(_THIRD_LOOK), is_noisy=True)
    return judgement


def _is_short(limits: Limits) -> bool:
    return 0 < (limits.movetime or 0) <= _SHORT_SECONDS or 0 < (limits.nodes or 0) <= _SHORT_NODES


def _weigh(engine: Engine, board: Board, played: Line, rival: Line, strictness: float, noise: float) -> Judgement:
    """`rival` is the best of the other moves."""
    if played.score >= rival.score:
        if not stands_alone(played, rival, max(strictness, SUSPICION) * ONLY_GOOD_MOVE + noise):
            return Judgement(played, played)
        played, rival = played_out(engine, board, played), played_out(engine, board, rival)
        if not _is_hard_to_see(played, rival):
            return Judgement(played, played)
        return Judgement(played, played, "!", str(merit(board, played, rival, True)))
    loss = Judgement(played, rival).loss
    is_a_mistake = loss >= strictness * MISTAKE + noise
    if not is_a_mistake and not any(move.is_capture for move in played.pv[1:3]) and len(played.pv) > 2:
        return Judgement(played, rival)
    played, rival = played_out(engine, board, played), played_out(engine, board, rival)
    gives_away = is_a_gift(board, played, rival)
    if not is_a_mistake and not gives_away:
        return Judgement(played, rival)
    reason = (why_a_gift if gives_away and loss < MISTAKE else why_bad)(board, played, rival)
    return Judgement(played, rival, "??" if loss >= BLUNDER else "?", reason, gives_away=gives_away)


def is_a_gift(board: Board, played: Line, best: Line) -> bool:
    """Material is given away, and is not the fair price of a king in a won game."""
    if not given_away(board, played, best):
        return False
    is_cheap = played.score.expected >= WINNING and best.score.value - played.score.value < HALF_A_MAN
    bought = is_cheap and gain(board, played.pv, board.turn, best.pv)
    return not (bought and bought.new_kings > 0)


def _is_hard_to_see(best: Line, second: Line) -> bool:
    """A sacrifice, or a move whose rivals fail for a reason that lies deeper than the next capture."""

    def is_answered_by_capture(line: Line) -> bool:
        return len(line.pv) > 1 and line.pv[1].is_capture

    if best.move.is_capture:
        return False
    return (is_about_winning(best, second) and is_answered_by_capture(best)) or not is_answered_by_capture(second)
