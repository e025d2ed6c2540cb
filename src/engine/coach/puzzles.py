"""Finds the combinations of an analysed game, played or missed, and sets each as a problem."""

from collections.abc import Sequence

from engine._board import Move
from engine.board import Board, after
from engine.coach.judge import best_lines, longer, played_out
from engine.coach.review import JudgedMove
from engine.coach.tally import gain
from engine.pdn.game import Game, Node
from engine.pdn.tags import result_text
from engine.pdn.writer import line_text
from engine.pieces import Color
from engine.results import Line
from engine.search import Engine, Limits

_WORTH_A_LOOK, _DECIDES = 0.65, 0.75  # expected results
_ONE_SOLUTION = 0.15  # by which every other move must be worse, at each turn
_KEPT_TAGS = ("Event", "Site", "Date", "Round")


def _combination(board: Board, line: Line) -> tuple[Move, ...]:
    """The moves of a sacrifice that wins material, a king or the game while the other side can only capture."""
    pv = line.pv
    if len(pv) < 3 or pv[0].is_capture or not pv[1].is_capture:
        return ()
    forced = next((pv[:ply] for ply in range(1, len(pv), 2) if not pv[ply].is_capture), pv)
    if (outcome := after(board, *forced).outcome()) and outcome.winner is board.turn:
        return forced
    tally = gain(board, pv, board.turn)
    is_a_shot = tally and tally.is_forced and tally.moves[-1].is_capture and tally.moves[-1].color is board.turn
    return tally.moves if tally and is_a_shot else ()


def _is_the_only_way(engine: Engine, board: Board, moves: Sequence[Move], expected: float, limits: Limits) -> bool:
    """It matters to nobody where the last capture lands."""
    for ply in range(0, len(moves), 2):
        position, move = after(board, *moves[:ply]), moves[ply]
        is_last = ply + 2 >= len(moves) and move.is_capture
        others = [each for each in position.legal_moves if each != move]
        others = [each for each in others if not (is_last and set(each.captured) == set(move.captured))]
        if others and best_lines(engine, position, limits, moves=others).score.expected > expected - _ONE_SOLUTION:
            return False
    return True


def _solution(engine: Engine, board: Board, key: Move, limits: Limits) -> tuple[Move, ...]:
    """Against the best defence, and not the one of the game."""
    line = played_out(engine, board, best_lines(engine, board, limits, moves=[key]).lines[0])
    moves, expected = _combination(board, line), line.score.expected
    return moves if moves and expected >= _DECIDES and _is_the_only_way(engine, board, moves, expected, limits) else ()


def _problem(game: Game, move: JudgedMove, solution: Sequence[Move]) -> Game:
    board, played = move.board, move.judgement.move
    tags = {name: game.tags[name] for name in _KEPT_TAGS if name in game.tags}
    tags |= {str(color): game.player(color) for color in Color}
    tags |= {"Result": result_text(game.variant, board.turn), "FEN": board.fen()}
    nodes = [Node(each) for each in solution]
    in_the_game = f"missed this, and played {line_text(board, [played], move.number)}"
    nodes[-1].comment = f"In the game {board.turn} {'found this' if played == solution[0] else in_the_game}."
    return Game(game.variant, tags, nodes, f"{board.turn} to play and win.", move.number)


def find_puzzles(engine: Engine, game: Game, moves: Sequence[JudgedMove], limits: Limits) -> list[Game]:
    """A combination that stays on the board for several moves, or the rest of one, is no second puzzle."""
    problems: list[Game] = []
    for move in moves:
        board, best = move.board, move.judgement.best
        if move.judgement.forced or best.score.expected < _WORTH_A_LOOK:
            continue
        if not _combination(board, played_out(engine, board, best)):
            continue
        if any(best.move in problem.moves for problem in problems[-1:]):
            continue
        # Few get so far, and a second solution is often slow to show.
        solution = _solution(engine, board, best.move, longer(limits))
        if solution := solution and _solution(engine, board, best.move, longer(longer(limits))):
            problems.append(_problem(game, move, solution))
    return problems
