"""Checks a composed problem: its result, its key, and each later move of the composer's line."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine._board import Move
from engine.board import Board, after
from engine.pdn.game import Game, numbered
from engine.pdn.writer import line_text, move_text
from engine.pieces import Color
from engine.search import DEFAULT_LIMITS, Engine, Limits
from engine.solver.study import DECIDED, Aim, Solution, Study, solution_of_a_finished_game

VERDICTS = ("sound", "cooked", "dual", "unsound", "unknown")
_GRAVEST_FIRST = ("unsound", "cooked", "dual", "unknown")
_PROMISING = {"win": DECIDED, "draw": 0.4}  # the expected result from which a move may reach an aim, though unproven
_LIMITS_FOR_A_COOK = 2  # A second key is seldom a shot, and so takes longer to prove than the composer's.
_REFUTATION_PLIES = 12


class Check(NamedTuple):
    """Only "sound" rests on more than proofs: it also means that a search for other ways found none."""

    verdict: str  # one of VERDICTS
    reason: str  # a sentence
    solution: Solution  # of the first position


class _Flaw(NamedTuple):
    verdict: str
    reason: str


class _Turn(NamedTuple):
    """Of the solver, in the composer's line."""

    board: Board
    number: int
    move: Move | None  # None if the problem has no line


def task_of(game: Game, proven_value: str = "unknown") -> tuple[Color, Aim]:
    """Who has to do what, by the result. Without one the side to move has to win, unless nothing at all is claimed."""
    lead, mover = game.white_lead, game.board().turn
    if lead is None and not game.nodes:
        return mover.opponent if proven_value == "loss" else mover, "draw" if proven_value == "draw" else "win"
    if not lead or (game.guessed and proven_value == "win"):
        return mover, "draw" if lead == 0 else "win"
    return Color.WHITE if lead > 0 else Color.BLACK, "win"


def _turns(game: Game, solver: Color) -> Iterator[_Turn]:
    if not game.nodes and game.board().turn is solver:
        yield _Turn(game.board(), game.first_number, None)
    for board, number, node in numbered(game.nodes, game.board(), game.first_number):
        if board.turn is solver and not board.is_game_over():
            yield _Turn(board, number, node.move)
        if node.setup:
            return


def _text(turn: _Turn, moves: Sequence[Move]) -> str:
    return line_text(turn.board, moves, turn.number)


def _failure(study: Study, turn: _Turn, move: Move, aim: Aim) -> _Flaw:
    pv = study.to_its_point(study.line_of(move)).pv
    if len(pv) == 1:
        return _Flaw("unsound", f"{_text(turn, pv)} does not {aim}.")
    defence = move_text(after(turn.board, move), pv[1])
    return _Flaw("unsound", f"{_text(turn, pv[:1])} fails to {defence}: {_text(turn, pv[:_REFUTATION_PLIES])}.")


def _promising(study: Study, aim: Aim) -> list[Move]:
    unproven = (move for move in study.moves if study.reaches(move, aim) is None)
    return [move for move in unproven if study.line_of(move).score.expected >= _PROMISING[aim]]


def _flaws(study: Study, turn: _Turn, aim: Aim, *, is_key: bool) -> Iterator[_Flaw]:
    results = {move: study.reaches(move, aim) for move in study.moves}
    by_merit = sorted(results, key=lambda move: (bool(results[move]), study.line_of(move).score), reverse=True)
    move = turn.move or next((each for each in by_merit if results[each] is not False), None)
    if move is None:
        yield _Flaw("unsound", f"{turn.board.turn} cannot {aim}.")
        return
    if results[move] is False:
        yield _failure(study, turn, move, aim)
    elif results[move] is None:
        subject = f"{_text(turn, [move])} is not" if turn.move else "No move is"
        yield _Flaw("unknown", f"{subject} proven to {aim}.")
    if not is_key and after(turn.board, move).is_game_over():  # It matters to nobody where the last capture lands.
        return
    if others := [each for each in by_merit if each != move and results[each]]:
        solver, listed = turn.board.turn, ", ".join(move_text(turn.board, each) for each in others)
        yield _Flaw("cooked" if is_key else "dual", f"Besides {_text(turn, [move])}, {solver} {aim}s by {listed}.")
    for other in _promising(study, aim):
        if other != move:
            yield _Flaw("unknown", f"{_text(turn, [other])} may {aim} too.")


def _flaws_of_the_defenders_start(study: Study, number: int) -> Iterator[_Flaw]:
    results = {move: study.reaches(move, "draw") for move in study.moves}
    if holding := [move for move in results if results[move]]:
        yield _Flaw("unsound", f"{line_text(study.board, holding[:1], number)} does not lose.")
    elif None in results.values():
        yield _Flaw("unknown", f"{study.board.turn} is not proven to lose.")


def check_problem(
    engine: Engine,
    game: Game,
    limits: Limits | None = None,
    *,
    movetime: float | None = None,
    depth: int | None = None,
    nodes: int | None = None,
) -> Check:
    """The first position has the limits, the rest of the line as much again, and a likely second key twice that."""
    limits = Limits.of(limits, movetime=movetime, depth=depth, nodes=nodes) or DEFAULT_LIMITS
    if solution := solution_of_a_finished_game(game.board()):
        return Check("unsound", "The game is over already.", solution)
    start = Study(engine, game.board(), limits)
    start.prove("draw" if game.white_lead == 0 else "win", game.moves[:1], 1 / 3)
    start.solve()
    solver, aim = task_of(game, start.proven_value()[0])
    turns, is_solvers = list(_turns(game, solver)), start.board.turn is solver
    flaws = [] if is_solvers else list(_flaws_of_the_defenders_start(start, game.first_number))
    fault = ""
    for index, turn in enumerate(turns):
        study = start if is_solvers and not index else Study(engine, turn.board, limits.scaled(1 / len(turns)))
        study.prove(aim, [turn.move] if turn.move else [], 1 / 2)
        if study is not start or aim == "draw":
            study.prove(aim, study.moves)
        if not index and sum(bool(study.reaches(move, aim)) for move in study.moves) == 1:
            study.allow_again(_LIMITS_FOR_A_COOK)
            study.prove(aim, _promising(study, aim))
        found = list(_flaws(study, turn, aim, is_key=not index))
        if not found or found[0].verdict != "unsound":
            flaws += found
            continue
        # A line fails until the defence leaves it, so its first failure is the fault and its last names the defence.
        flaws = [_Flaw("unsound", fault + found[0].reason), *flaws]
        if turn.move and not fault:
            fault = f"{_text(turn, [turn.move])} does not {aim}. Later in the line, "
    if game.errors:
        flaws.append(_Flaw("unknown", "Not all of the problem could be read."))
    flaw = min(flaws, key=lambda each: _GRAVEST_FIRST.index(each.verdict), default=None)
    sound = f"{solver} is proven {'to win' if aim == 'win' else 'not to lose'}, and no other way was found."
    return Check(*(flaw or _Flaw("sound", sound)), start.solution())
