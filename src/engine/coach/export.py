"""An analysis as plain data, for JSON."""

from engine.coach.analysis import Analysis
from engine.coach.review import JudgedMove
from engine.pdn import write_game
from engine.results import Line


def analysis_json(analysis: Analysis) -> dict[str, object]:
    game = analysis.game
    moves = list(map(_move_json, analysis.moves))
    found = {"moves": moves, "lines": list(map(line_json, analysis.lines)), "opening": analysis.opening}
    found |= {"conclusion": analysis.conclusion, "puzzles": [puzzle.tags["FEN"] for puzzle in analysis.puzzles]}
    return {"variant": game.variant.name, "tags": game.tags, **found, "pdn": write_game(analysis.annotated())}


def _move_json(move: JudgedMove) -> dict[str, object]:
    judgement = move.judgement
    return {
        "number": move.number,
        "color": move.board.turn.name.lower(),
        "fen": move.board.fen(),
        "move": str(judgement.move),
        "mark": judgement.mark,
        "forced": judgement.forced,
        "loss": judgement.loss,
        "reason": judgement.reason,
        "played": line_json(judgement.played),
        "best": line_json(judgement.best),
        "slip": move.is_slip,
        "variations": [list(map(_move_json, line)) for line in move.variations],
    }


def line_json(line: Line) -> dict[str, object]:
    score = line.score
    return {"pv": list(map(str, line.pv)), "score": score.value, "win_in": score.win_in, "expected": score.expected}
