"""Judges one move by what it does to the expected result."""

from typing import NamedTuple

from engine._board import Move
from engine.board import Board
from engine.coach.hints import Purpose
from engine.coach.openings import is_theory
from engine.coach.reasons import ALLOWS, STILL_ALIVE, gift, is_about_winning, why_bad, why_good
from engine.results import Line, SearchResult
from engine.search import Engine, Limits
from engine.search.levels import check_full_strength

QUICK_LOOK = Limits(movetime=0.04)  # where no limit is given
# Falls in the expected result, on which a win is 1 and a draw a half.
MISTAKE, BLUNDER = 0.10, 0.25
_ONLY_GOOD_MOVE = 0.15
_SECOND_LOOK = 8  # times the effort, before any mark is given
_THIRD_LOOK, _DOUBTFUL = 32, 0.22  # the same, for a mark on a smaller fall after a short search
_SHORT_SECONDS, _SHORT_NODES = 0.1, 400_000
_SUSPICION = 0.6  # the share of a mark's threshold that earns that look
_NOISE, _NOISE_NODES = 0.07, 100_000  # what a search of so many nodes may misjudge, which a mark must exceed as well
_MIN_NODES = 100_000  # for the rival line, as a search that finds a forced win ends early
_VERDICTS = {"??": "blunder", "?": "mistake", "!": "good move"}


def best_lines(engine: Engine, board: Board, limits: Limits, count: int = 1) -> SearchResult:
    check_full_strength(engine.options)
    return engine.search(board, limits or QUICK_LOOK, multipv=count)


def longer(limits: Limits) -> Limits:
    return limits.scaled(_SECOND_LOOK)


def _is_short(limits: Limits) -> bool:
    return 0 < (limits.movetime or 0) <= _SHORT_SECONDS or 0 < (limits.nodes or 0) <= _SHORT_NODES


class Judgement(NamedTuple):
    """Both lines start in the position before the move, and their scores are the mover's."""

    played: Line
    best: Line
    mark: str = ""  # "??", "?", "!" or nothing
    reason: str = ""  # of a mark; it reads on from the move: "allows 27-21, which wins two men for one"
    forced: bool = False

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
        return self.played.pv[1] if self.reason.startswith(ALLOWS) else None

    @property
    def deserves_a_warning(self) -> bool:
        """A blunder, or material given away in a won game."""
        return self.mark == "??" or (self.mark == "?" and self.loss < MISTAKE)

    @property
    def verdict(self) -> str:
        """`blunder`, `mistake`, `good move`, `forced` or nothing."""
        return "forced" if self.forced else _VERDICTS.get(self.mark, "")


class Hint(NamedTuple):
    line: Line
    reason: str  # it reads on from the move: "wins two men for one"

    @property
    def move(self) -> Move:
        return self.line.move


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
    move, limits = board.parse_move(move), Limits.of(limits, movetime=movetime, depth=depth, nodes=nodes) or QUICK_LOOK
    can_look_again = longer(limits) != limits
    judgement = _judge(engine, board, move, limits, _SUSPICION if can_look_again else 1)
    if judgement.mark and is_theory(board, move):
        return judgement._replace(mark="", reason="")
    return second_look(engine, board, move, limits) if judgement.mark and can_look_again else judgement


def second_look(engine: Engine, board: Board, move: Move, limits: Limits) -> Judgement:
    """Searches both moves again, for longer."""
    judgement = _judge(engine, board, move, longer(limits), 1, allows_for_noise=longer(limits) != limits)
    if judgement.mark and is_theory(board, move):
        return judgement._replace(mark="", reason="")
    if judgement.mark == "?" and MISTAKE <= judgement.loss < _DOUBTFUL and _is_short(limits):
        return _judge(engine, board, move, limits.scaled(_THIRD_LOOK), 1, allows_for_noise=True)
    return judgement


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
    best, *others = best_lines(engine, board, Limits.of(limits, movetime=movetime, depth=depth, nodes=nodes), 2).lines
    second = others[0] if others else best if len(board.legal_moves) > 1 else None
    reason = why_good(board, best, second, second is not None and _stands_alone(best, second, _ONLY_GOOD_MOVE))
    return Hint(best, reason or str(Purpose(engine, board, best, second or best)))


def _judge(
    engine: Engine, board: Board, move: Move, limits: Limits, strictness: float, allows_for_noise: bool = False
) -> Judgement:
    legal = board.legal_moves
    result = best_lines(engine, board, limits)
    best = result.lines[0]
    if len(legal) == 1:
        return Judgement(best, best, forced=True)
    noise = _NOISE * (_NOISE_NODES / max(result.nodes, _NOISE_NODES)) ** 0.25 * allows_for_noise
    if len(best.pv) == 1:  # The search was cut off just as it changed its mind, before it had a line to show.
        best = _best_among(engine, board, [best.move], result, limits)
    if move == best.move:
        second = _best_among(engine, board, [other for other in legal if other != move], result, limits)
        if _stands_alone(best, second, strictness * _ONLY_GOOD_MOVE + noise) and _is_hard_to_see(best, second):
            return Judgement(best, best, "!", why_good(board, best, second, True))
        return Judgement(best, best)
    played = _best_among(engine, board, [move], result, limits)
    judgement = Judgement(played, best if best.score > played.score else played)
    if judgement.loss < strictness * MISTAKE + noise:
        given_away = gift(board, played, best)
        return judgement._replace(mark="?", reason=given_away) if given_away else judgement
    return judgement._replace(mark="??" if judgement.loss >= BLUNDER else "?", reason=why_bad(board, played, best))


def _best_among(engine: Engine, board: Board, moves: list[Move], best: SearchResult, limits: Limits) -> Line:
    """The best line among the moves, searched as deeply as the best move was, so that the scores compare."""
    nodes = max(best.nodes, _MIN_NODES) if limits.movetime is not None or limits.nodes else None
    # Beside a quick forced win, a slower one must get the chance to show itself.
    depth = limits.depth if best.score.is_decisive else max(1, best.depth)
    return engine.search(board, depth=depth, nodes=nodes, multipv=1, searchmoves=moves).lines[0]


def _stands_alone(best: Line, second: Line, lead: float) -> bool:
    """The best of several lost causes earns no praise."""
    return best.score.expected >= max(STILL_ALIVE, second.score.expected + lead)


def _is_hard_to_see(best: Line, second: Line) -> bool:
    """A sacrifice, or a move whose rivals fail for a reason that lies deeper than the next capture."""

    def is_answered_by_capture(line: Line) -> bool:
        return len(line.pv) > 1 and line.pv[1].is_capture

    if best.move.is_capture:
        return False
    return (is_about_winning(best, second) and is_answered_by_capture(best)) or not is_answered_by_capture(second)
