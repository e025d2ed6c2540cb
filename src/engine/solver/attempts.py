"""A person's attempt at a problem, move by move: the ruling on each, and the defence."""

import re
from typing import Literal, NamedTuple

from engine._board import Move
from engine.board import Board, after
from engine.pdn.game import Game
from engine.pdn.tags import is_a_name, named_player
from engine.pdn.writer import move_text
from engine.pieces import Color
from engine.search import Engine, Limits
from engine.solver.problems import task_of
from engine.solver.study import Aim, Study

STUDY = "Study"  # the event of an analysis that is nobody's problem
_STATED_TASK = re.compile(r"to (?:play|move) and (win|draw)", re.IGNORECASE)
_ENOUGH = {"win": 0.75, "draw": 0.4}  # the expected result from which a move seems to reach an aim
_CLEARLY_WORSE = 0.1
_HELD_MOVES = 10  # after which a draw counts as shown
_KEEPS = {"win": ("keeps the win", "seems to keep the win"), "draw": ("holds the draw", "seems to hold the draw")}


class Ruling(NamedTuple):
    verdict: Literal["right", "wrong", "doubtful", "unsure", "solved"]  # a doubtful move is wrong by a search alone
    reason: str  # it reads on from the move
    reply: Move | None = None  # the defence, or the refutation


def _stated_aim(game: Game) -> str:
    stated = _STATED_TASK.search(f"{game.tags.get('Event', '')} {game.comment}")
    return stated[1].lower() if stated else ""


def is_problem(game: Game) -> bool:
    """A set-up position with a stated task. Unless two players are named, a result will do, or a line with a title."""
    if not game.tags.get("FEN") or game.board().bitboards == Board(game.variant).bitboards:
        return False
    names = sum(is_a_name(name) for name in {named_player(game.tags, color, game.variant) for color in Color})
    has_title = names > 0 or game.tags.get("Event", "").strip("? ") not in ("", STUDY)
    is_set = names < 2 and (game.white_lead is not None or (has_title and bool(game.nodes)))
    return (is_set or bool(_stated_aim(game))) and not game.board().is_game_over()


def set_task(problem: Game) -> tuple[Color, Aim]:
    """By the result, or else by its words."""
    if problem.white_lead is None:
        return problem.board().turn, "draw" if _stated_aim(problem) == "draw" else "win"
    return task_of(problem)


def task_text(problem: Game) -> str:
    """It claims no more than the record does."""
    (solver, aim), mover = set_task(problem), problem.board().turn
    if problem.white_lead is None and not _stated_aim(problem):
        return f"{mover} to play"
    return f"{solver} to play and {aim}" if solver is mover else f"{mover} to play, {solver} to {aim}"


def _lead(board: Board, side: Color) -> int:
    white_men, white_kings, black_men, black_kings = board.material
    return (white_men + white_kings - black_men - black_kings) * (1 if side is Color.WHITE else -1)


def _final(board: Board, solver: Color, aim: Aim, reply: Move | None = None) -> Ruling | None:
    if not (outcome := board.outcome()):
        return None
    if outcome.winner is solver or (outcome.winner is None and aim == "draw"):
        return Ruling("solved", f"{'draws' if outcome.winner is None else 'wins'} the game", reply)
    return Ruling("wrong", "lets the game end in a draw" if outcome.winner is None else "loses the game", reply)


def _is_shown(board: Board, solver: Color, aim: Aim) -> bool:
    """Whether the point of the problem is made, so that the rest is technique."""
    if board.legal_moves[0].is_capture:
        return False
    has_gained = _lead(board, solver) > max(_lead(board.root(), solver), 0 if aim == "win" else -1)
    return (has_gained and not board.variant.no_move_wins) or (aim == "draw" and board.ply >= 2 * _HELD_MOVES - 1)


def _searched(engine: Engine, board: Board, aim: Aim, limits: Limits, leaves_solution: bool) -> Ruling:
    """Of the last move. Only a proof is stated as a fact."""
    before = board.copy()
    move = before.pop()
    study = Study(engine, before, limits)
    study.prove(aim, [move], 1 / 2)
    if study.reaches(move, aim):
        return Ruling("right", _KEEPS[aim][0])
    if study.reaches(move, aim) is False:
        is_unsound = all(study.reaches(each, aim) is False for each in study.moves)
        return Ruling("wrong", f"does not {aim}{', and nor does any other move' * is_unsound}")
    expected = study.line_of(move).score.expected
    cost = max(study.line_of(each).score.expected for each in study.moves) - expected
    if expected >= _ENOUGH[aim]:
        return Ruling("right", _KEEPS[aim][1])
    if cost >= _CLEARLY_WORSE or leaves_solution:
        return Ruling("doubtful", f"does not seem to {aim}")
    return Ruling("unsure", f"may {aim}, but Crownhead cannot see that far")


def rule_on(engine: Engine, problem: Game, board: Board, limits: Limits) -> Ruling:
    """The board holds the attempt so far, with the defender to move, who keeps to the composer's line if it can."""
    (solver, aim), solution, played = set_task(problem), problem.moves_before_setup, board.move_stack
    if board.turn is solver:
        raise ValueError(f"it is {solver}'s move")
    if solution and played == solution[: len(played)]:
        rest = solution[len(played) :]
        return Ruling("solved" if played and len(rest) < 2 else "right", "is the solution's move", *rest[:1])
    if final := _final(board, solver, aim):
        return final
    leaves_solution = played[:-1] == solution[: len(played) - 1] and len(played) <= len(solution)
    ruling = _searched(engine, board, aim, limits, leaves_solution) if played else Ruling("right", "")
    if played and ruling.verdict == "right" and _is_shown(board, solver, aim):
        return ruling._replace(verdict="solved")
    reply = engine.search(board, limits.scaled(1 / 4), in_game=True).pv[0]
    if ruling.verdict in ("wrong", "doubtful"):
        return Ruling(ruling.verdict, f"{ruling.reason}. {board.turn} answers {move_text(board, reply)}", reply)
    return _final(after(board, reply), solver, aim, reply) or ruling._replace(reply=reply)
