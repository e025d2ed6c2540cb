"""Judges the moves of one game, from its end backwards, so that each is judged by what came of it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine._board import Move
from engine.board import Board
from engine.coach.exercises import Exercise
from engine.coach.judge import MISTAKE, SUSPICION, Judgement, best_lines, judge, longer, played_out
from engine.coach.openings import is_theory
from engine.coach.reasons import LOSING, why_bad
from engine.coach.tally import shown
from engine.pdn.game import Game, Node, Variation, numbered
from engine.pdn.writer import move_label, move_text
from engine.pieces import Color
from engine.results import Line, Score
from engine.search import Engine, Limits

BETTER = "Better:"  # opens a variation of the coach's own, which needs no judging
SLIP = "This is where the game slipped."
_LOSERS_SUSPICION = 0.3  # A game that is lost by small slips has no other moves to blame.
_LEVEL = 0.45  # the expected result from which a game has not yet slipped
_LEAST_SLIP = 0.01
_KEPT_PLIES = 24  # of a line that is carried back


class JudgedMove(NamedTuple):
    board: Board  # the position before the move, with no history
    number: int
    judgement: Judgement
    variations: tuple[tuple["JudgedMove", ...], ...] = ()  # one for each of the node's; the coach's own are empty
    is_slip: bool = False  # the move with which the loser let the game slip

    @property
    def text(self) -> str:
        """Such as `12... 19-23??`."""
        move = move_text(self.board, self.judgement.move)
        return f"{move_label(self.board, self.number)} {move}{self.judgement.mark}"

    @property
    def white_score(self) -> Score:
        """After the move. Its plies count from before it."""
        score = self.judgement.played.score
        return score if self.board.turn is Color.WHITE else -score

    @property
    def white_expects(self) -> float:
        return self.white_score.expected

    def expects(self, side: Color) -> float:
        return self.white_expects if side is Color.WHITE else 1 - self.white_expects

    @property
    def expectation(self) -> str:
        """What a mistake cost, in sentences."""
        before, after = (f"{line.score.expected:.0%}" for line in (self.judgement.best, self.judgement.played))
        fall = [f"{self.board.turn}'s expected result falls from {before} to {after}."] * (before != after)
        return " ".join(fall + [SLIP] * self.is_slip)

    @property
    def exercise(self) -> Exercise | None:
        """Of a mistake: to find the better move."""
        judgement = self.judgement
        return Exercise(self.board, judgement.move, judgement.best.move, judgement.loss) if judgement.better else None

    def better_moves(self) -> tuple[Move, ...]:
        """The start of the better line."""
        return shown(self.judgement.better.pv) if self.judgement.better else ()


def count_moves(nodes: Sequence[Node]) -> int:
    """That `judge_game` judges."""
    return sum(1 + sum(count_moves(_to_judge(line)) for line in node.variations) for node in nodes)


def _to_judge(variation: Variation) -> list[Node]:
    return [] if variation.comment == BETTER else variation.nodes


def _a_ply_earlier(score: Score) -> Score:
    plies = score.win_in
    if plies is None:
        return -score
    return Score.from_win_in(-plies - 1 if plies > 0 else 1 - plies).on_scale(score.man_logit)


class _Review:
    def __init__(self, engine: Engine, limits: Limits, on_move: Callable[[JudgedMove], object]) -> None:
        self._engine, self._limits, self._on_move = engine, limits, on_move

    def prospect(self, board: Board) -> Line:
        """Where a line ends. All its moves are judged by this, so it gets a longer look."""
        if outcome := board.outcome():
            plies = 1 if outcome.winner is board.turn else 0
            return Line((), Score(0) if outcome.winner is None else Score.from_win_in(plies))
        return best_lines(self._engine, board, longer(self._limits)).lines[0]

    def line(
        self, nodes: Sequence[Node], board: Board, number: int, end: Line | None = None, loser: Color | None = None
    ) -> list[JudgedMove]:
        moves: list[JudgedMove] = []
        for position, move_number, node in reversed(list(numbered(nodes, board, number))):
            position.push(node.move)
            # A record may play on past a draw by rule, and no proof reaches back across that.
            if node.setup or end is None or (end.score.is_proven and position.is_game_over()):
                end = self.prospect(position)
            position.pop()
            variations = tuple(self._variation(each, position, move_number) for each in node.variations)
            hindsight = Line(shown((node.move, *end.pv), _KEPT_PLIES), _a_ply_earlier(end.score))
            suspicion = _LOSERS_SUSPICION if position.turn is loser else SUSPICION
            judgement = judge(self._engine, position, node.move, self._limits, hindsight, suspicion)
            if _is_settled(judgement):
                judgement = judgement.unmarked()
            moves.append(JudgedMove(position.without_history(), move_number, judgement, variations))
            self._on_move(moves[-1])
            end = judgement.best
        return _praised_once(moves[::-1])

    def _variation(self, variation: Variation, board: Board, number: int) -> tuple[JudgedMove, ...]:
        with variation.played_from(board) as start:
            return tuple(self.line(_to_judge(variation), start, number))

    def as_slip(self, move: JudgedMove) -> JudgedMove:
        judgement = move.judgement
        if not judgement.better:
            played, best = (played_out(self._engine, move.board, line) for line in (judgement.played, judgement.best))
            judgement = Judgement(played, best, "?", why_bad(move.board, played, best))
        return move._replace(judgement=judgement, is_slip=True)


def _is_settled(judgement: Judgement) -> bool:
    """Material that is given up in a lost game, or in a win that is certain, gets a warning in play but no mark."""
    return judgement.gives_away and (judgement.best.score.expected <= MISTAKE or not judgement.loss)


def _praised_once(moves: list[JudgedMove]) -> list[JudgedMove]:
    """A combination earns one `!`, on its first move."""
    praised = [move.judgement.mark == "!" for move in moves]
    return [
        move._replace(judgement=move.judgement.unmarked()) if praised[ply] and ply >= 2 and praised[ply - 2] else move
        for ply, move in enumerate(moves)
    ]


def _loser(game: Game, turn: Color, end: Score) -> Color | None:
    """By the result, or if there is none by the last position, in which it is `turn`'s move."""
    if (lead := game.white_lead) is not None:
        return None if lead == 0 else Color.BLACK if lead > 0 else Color.WHITE
    return turn if end.expected <= LOSING else turn.opponent if (-end).expected <= LOSING else None


def last_level(moves: Sequence[JudgedMove], side: Color) -> JudgedMove | None:
    """The side's last move from a position in which it stood no worse."""
    own = (move for move in reversed(moves) if move.board.turn is side)
    return next((move for move in own if move.judgement.best.score.expected >= _LEVEL), None)


def _slip(game: Game, moves: Sequence[JudgedMove], loser: Color) -> int | None:
    """The ply of the loser's costliest move since the game was last level. None if it is level at the end."""
    level, slips = last_level(moves, loser), []
    if moves[-1].expects(loser) >= _LEVEL:
        return None
    for ply, (board, node) in enumerate(game.walk()):
        is_since = level is None or moves[ply].number >= level.number
        if (
            board.turn is loser
            and is_since
            and moves[ply].judgement.loss >= _LEAST_SLIP
            and not is_theory(board, node.move)
        ):
            slips.append(ply)
    return max(slips, key=lambda ply: moves[ply].judgement.loss, default=None)


def judge_game(engine: Engine, game: Game, limits: Limits, on_move: Callable[[JudgedMove], object]) -> list[JudgedMove]:
    """The main line's moves, which hold those of the variations."""
    review, last = _Review(engine, limits, on_move), game.end_board()
    end = review.prospect(last)
    loser = _loser(game, last.turn, end.score)
    moves = review.line(game.nodes, game.board(), game.first_number, end, loser)
    if loser is not None and moves and (ply := _slip(game, moves, loser)) is not None:
        moves[ply] = review.as_slip(moves[ply])
    return moves
