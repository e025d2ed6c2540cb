"""An analysis as one HTML page that needs no other file, no script and no network."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from engine._support.text import printable
from engine._support.version import __version__
from engine.board import Board
from engine.coach.analysis import Analysis, PlayerSummary
from engine.coach.review import JudgedMove
from engine.pdn.game import Node, numbered
from engine.pdn.writer import line_text, move_label, move_text
from engine.pieces import Color
from engine.svg import GREEN, RED, Arrow, board_svg

SUMMARY_COLUMNS = ("Player", "Games", "Moves", "Good !", "Mistakes ?", "Blunders ??", "Mean loss")
DEFAULT_TITLE = "Game analysis"
_GRAPH_WIDTH, _GRAPH_HEIGHT = 720, 160  # as in the template
_ORANGE = "#d97706"
_MARK_COLORS = {"??": RED, "?": _ORANGE, "!": GREEN}


def summary_row(player: PlayerSummary) -> tuple[str, ...]:
    """The cells under SUMMARY_COLUMNS."""
    counts = (player.games, player.moves, player.good_moves, player.mistakes, player.blunders)
    return (player.name, *map(str, counts), f"{player.mean_loss:.1%}")


@cache
def _parts() -> Any:
    import jinja2

    def harmless(value: object) -> object:
        return printable(value) if type(value) is str else value

    environment = jinja2.Environment(loader=jinja2.PackageLoader("engine.coach"), autoescape=True, finalize=harmless)
    constants = {"version": __version__, "columns": SUMMARY_COLUMNS, "summary_row": summary_row}
    return environment.get_template("report.html", globals=constants).module


def page_head(title: str = DEFAULT_TITLE) -> str:
    return str(_parts().head(title))


def page_foot(players: Iterable[PlayerSummary], games: int) -> str:
    return str(_parts().foot(list(players), games))


def page_game(analysis: Analysis, number: int) -> str:
    game, moves, first = analysis.game, analysis.moves, analysis.game.variant.first_mover
    result = game.tags.get("Result", "").strip("*? ")
    heading = f"{game.player(first)} \u2013 {game.player(first.opponent)}{result and f', {result}'}"
    facts = [game.variant.title, *(game.tags.get(tag, "") for tag in ("Event", "Site", "Date")), analysis.opening]
    anchors = {ply: f"game{number}-ply{ply + 1}" for ply, move in enumerate(moves) if move.judgement.mark}
    return str(
        _parts().game(
            number,
            heading,
            [fact for fact in facts if fact.strip("?.- ")],
            analysis,
            _points(moves, anchors) if moves else [],
            [_figure(moves[ply], anchor) for ply, anchor in anchors.items()],
            _entries(game.nodes, game.board(), game.first_number, moves) if moves else [],
            analysis.lines
            and {"picture": _picture(game.board(), [analysis.lines[0].move]), "lines": analysis.line_texts()},
        )
    )


def html_report(analyses: Iterable[Analysis], title: str = DEFAULT_TITLE) -> str:
    """For each game a graph, a summary, diagrams of the turning points and the moves."""
    players: dict[str, PlayerSummary] = {}
    games = []
    for number, analysis in enumerate(analyses, 1):
        analysis.add_to(players)
        games.append(page_game(analysis, number))
    return "".join([page_head(title), *games, page_foot(players.values(), len(games))])


def _picture(board: Board, arrows: list[Arrow]) -> object:
    from markupsafe import Markup

    return Markup(board_svg(board, arrows=arrows))


def _entries(
    nodes: list[Node], board: Board, number: int, judged: Sequence[JudgedMove] = ()
) -> list[dict[str, object]]:
    """A line with the game's own notes and variations, and the coach's."""
    entries: list[dict[str, object]] = []
    is_interrupted = True
    for ply, (position, move_number, node) in enumerate(numbered(nodes, board, number)):
        mark, reason = (judged[ply].judgement.mark, judged[ply].judgement.reason) if judged else ("", "")
        variations = []
        for place, variation in enumerate(node.variations):
            with variation.played_from(position) as start:
                line = judged[ply].variations[place] if judged else ()
                variations.append((variation, _entries(variation.nodes, start, move_number, line)))
        is_numbered = position.turn is position.variant.first_mover or mark or is_interrupted
        label = f"{move_label(position, move_number)} " if is_numbered else ""
        text = f"{label}{move_text(position, node.move)}{mark or node.mark}"
        entries.append({"text": text, "mark": mark, "reason": reason, "comment": node.remark, "variations": variations})
        is_interrupted = bool(variations)
    return entries


def _figure(move: JudgedMove, anchor: str) -> dict[str, object]:
    """Each move that the caption names first has an arrow."""
    judgement = move.judgement
    arrows: list[Arrow] = [(judgement.move, RED if judgement.better else GREEN)]
    arrows += [(judgement.best.move, GREEN)] if judgement.better else []
    arrows += [(judgement.punishment, _ORANGE)] if judgement.punishment else []
    better = re.findall(r"(?:\S+\. )?\S+", line_text(move.board, move.better_moves(), move.number))
    return {"anchor": anchor, "move": move, "picture": _picture(move.board, arrows), "better": better}


def _points(moves: list[JudgedMove], anchors: dict[int, str]) -> list[dict[str, object]]:
    """White's share of the result fills the graph from below."""

    def place(plies: int, share: float) -> dict[str, object]:
        return {"x": round(_GRAPH_WIDTH * plies / len(moves), 1), "y": round(_GRAPH_HEIGHT * (1 - share), 1)}

    at_start, step = moves[0].judgement.best.score.expected, 5 * (1 + len(moves) // 150)
    points = [place(0, at_start if moves[0].board.turn is Color.WHITE else 1 - at_start)]
    for ply, move in enumerate(moves):
        is_numbered = move.number % step == 0 and move.board.turn is move.board.variant.first_mover
        points.append(
            place(ply + 1, move.white_expects)
            | {"number": is_numbered and move.number, "figure": anchors.get(ply)}
            | {"color": _MARK_COLORS.get(move.judgement.mark, "transparent")}
            | {"tip": f"{move.text}: White expects {move.white_expects:.0%}"}
        )
    return points
