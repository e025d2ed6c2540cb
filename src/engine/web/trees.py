"""A game's whole tree as the page draws it, with every position, so that stepping through it asks nothing more."""

import msgspec

from engine import pdn
from engine.board import Board
from engine.coach.openings import opening_name
from engine.pdn.tags import named_player
from engine.pieces import Color
from engine.solver.attempts import set_task
from engine.web.hops import Json
from engine.web.views import color_name, describe_ending, describe_position, describe_step, describe_verdict
from engine.web.work.edits import outcome_of
from engine.web.work.records import Play, is_playable, line_key
from engine.web.work.shelf import Shelf, Stored
from engine.web.work.verdicts import Verdict

MAX_NODES = 20_000
_RESULTS = {1: "white", 0: "draw", -1: "black", None: "*"}


def _describe_line(line: pdn.Variation, start: Board, number: int) -> Json:
    nodes = []
    with line.played_from(start) as board:
        own_start = describe_position(board) if line.setup else None
        for node in line.nodes:
            is_second = board.turn is not board.variant.first_mover
            variations = [_describe_line(each, board, number) for each in node.variations]
            described = describe_step(board, node.move) | {"number": number, "isSecond": is_second}
            described |= {"mark": node.mark, "nags": node.nags, "comment": node.comment, "variations": variations}
            board, number = node.play(board), number + is_second
            nodes.append(described | {"position": describe_position(board), "isSetUp": bool(node.setup)})
    return {"nodes": nodes, "comment": line.comment, "afterword": line.afterword, "start": own_start}


def describe_tree(game: pdn.Game) -> Json:
    board = game.board()
    return {
        "variant": game.variant.name,
        "start": describe_position(board),
        "line": _describe_line(pdn.Variation(game.nodes, game.comment), board, game.first_number),
    }


def _count(nodes: list[pdn.Node]) -> int:
    return len(nodes) + sum(_count(line.nodes) for node in nodes for line in node.variations)


def _describe_play(game: pdn.Game, play: Play) -> Json:
    warning = None
    if play.warning and game.nodes:
        *_, (board, node) = game.walk()
        warning = describe_verdict(board, node.move, play.warning)
    return msgspec.structs.asdict(play) | {
        "warning": warning,
        "outcome": describe_ending(outcome_of(game, play), game.variant),
    }


def _describe_review(game: pdn.Game, review: list[Verdict] | None) -> list[Json] | None:
    if not review:
        return None
    return [describe_verdict(board, node.move, each) for (board, node), each in zip(game.walk(), review, strict=True)]


def _describe_problem(shelf: Shelf, stored: Stored, game: pdn.Game) -> Json:
    solver = color_name(set_task(game)[0])
    return {"task": stored.task, "solver": solver, "next": shelf.next_problem(stored), "isSolved": stored.is_solved}


def describe_stored(shelf: Shelf, stored: Stored) -> Json:
    """A game that is not `isShown` comes as an empty board, with its `fault`."""
    revision, record = stored.revision, stored.revision.record
    game, work = record.original().game, shelf.work(stored.work)
    fault, is_too_long = game.errors[0].message if game.errors else "", _count(game.nodes) > MAX_NODES
    is_shown = is_playable(record, game) and not is_too_long
    shown = game if is_shown else pdn.Game.from_board(Board.from_pieces(game.variant, Color.WHITE, {}))
    return {
        "id": stored.game,
        "revision": revision.id,
        "number": stored.number,
        "title": stored.title,
        "work": {"id": stored.work, "name": work.name, "games": work.games, "isChanged": work.is_changed},
        "tree": describe_tree(shown),
        "path": revision.path,
        "tags": game.tags,
        "players": {color_name(color): named_player(game.tags, color, game.variant) for color in Color},
        "result": _RESULTS[game.white_lead],
        "opening": opening_name(shown.end_board()),
        "isShown": is_shown,
        "isOwn": record.is_own,
        "isInferred": record.inferred,
        "fault": f"it has more than {MAX_NODES:,} moves" if is_too_long else fault,
        "warnings": [each.message for each in game.warnings],
        "canUndo": shelf.has(revision.undo),
        "canRedo": shelf.has(revision.redo),
        "play": record.play and _describe_play(game, record.play),
        "problem": _describe_problem(shelf, stored, game) if stored.task and is_shown else None,
        "review": _describe_review(shown, shelf.review(line_key(shown))),
    }
