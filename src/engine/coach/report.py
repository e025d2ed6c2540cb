"""An analysis as one HTML page that needs no other file, no script and no network."""

import re
from collections.abc import Iterable
from html import escape

from engine.coach.analysis import Analysis, JudgedMove, PlayerSummary
from engine.pdn.game import Node
from engine.pdn.writer import line_text
from engine.pieces import Color
from engine.svg import GREEN, RED, board_svg, points_text
from engine.text import printable
from engine.version import __version__

SUMMARY_COLUMNS = ("Player", "Games", "Moves", "Good !", "Mistakes ?", "Blunders ??", "Mean loss")
_TURNING_POINTS = 6
_GRAPH_WIDTH, _GRAPH_HEIGHT, _GRAPH_MARGIN, _AXIS_HEIGHT = 720, 160, 10, 18
_MARK_COLORS = {"??": RED, "?": "#d97706", "!": GREEN}
_MARK_CLASSES = {"??": "blunder", "?": "mistake", "!": "good", "": "plain"}
_STYLE = """
:root{color-scheme:light dark;--ink:#221f1c;--soft:#655d54;--page:#faf8f4;--card:#fff;--rule:#ddd6ca;
--blunder:#b91c1c;--mistake:#a85008;--good:#15703a}
@media(prefers-color-scheme:dark){:root{--ink:#ece7df;--soft:#aca498;--page:#1b1917;--card:#272421;--rule:#47413a;
--blunder:#f87171;--mistake:#fbbf24;--good:#4ade80}}
body{font:16px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--page);max-width:66rem;margin:0 auto;
padding:1rem;overflow-wrap:anywhere}
h2{margin:2.5rem 0 0;padding-top:1rem;border-top:1px solid var(--rule)}h3{margin-bottom:.4rem}
a{color:inherit}.soft{color:var(--soft)}p{margin:.3rem 0}
.scroll{overflow-x:auto}table{border-collapse:collapse;margin:.8rem 0;overflow-wrap:normal}
th,td{padding:.2rem .7rem;text-align:right;border-bottom:1px solid var(--rule)}tr>:first-child{text-align:left}
@media(max-width:40rem){table{font-size:.75rem}th,td{padding:.2rem .3rem}}
svg{display:block;width:100%;height:auto}
.diagrams{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(23rem,100%),1fr));gap:1rem}
figure{margin:0;padding:.7rem;background:var(--card);border:1px solid var(--rule);border-radius:8px}
figure:target{outline:3px solid var(--mistake)}figcaption{margin-top:.5rem}
.move{white-space:nowrap}.blunder{color:var(--blunder)}.mistake{color:var(--mistake)}.good{color:var(--good)}
.blunder,.mistake,.good{font-weight:600}
"""


def summary_row(player: PlayerSummary) -> tuple[str, ...]:
    """The cells under SUMMARY_COLUMNS."""
    counts = (player.games, player.moves, player.good_moves, player.mistakes, player.blunders)
    return (player.name, *map(str, counts), f"{player.mean_loss:.1%}")


def html_report(analyses: Iterable[Analysis], title: str = "Game analysis") -> str:
    """For each game a graph, a summary, diagrams of the turning points and the moves."""
    players: dict[str, PlayerSummary] = {}
    sections, contents = [], []
    for number, analysis in enumerate(analyses, 1):
        analysis.add_to(players)
        sections.append(_game(analysis, f"game{number}"))
        contents.append(f'<li><a href="#game{number}">{_heading(analysis)}</a></li>')
    overview = f"{_table(players.values())}<ol>{''.join(contents)}</ol>" if len(sections) > 1 else ""
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">"
        f"<title>{_text(title)}</title><style>{_STYLE}</style></head><body><h1>{_text(title)}</h1>"
        f'<p class="soft">By Crownhead {__version__}. Percentages are expected results: a win is 100% and a draw 50%. '
        f"Forced moves are not counted.</p>{overview}\n{''.join(sections)}</body></html>\n"
    )


def _text(text: str) -> str:
    return escape(printable(text))


def _heading(analysis: Analysis) -> str:
    game = analysis.game
    first = game.variant.first_mover
    result = game.tags.get("Result", "").strip("*? ")
    return _text(f"{game.player(first)} \u2013 {game.player(first.opponent)}{result and f', {result}'}")


def _table(players: Iterable[PlayerSummary]) -> str:
    head = "".join(f"<th>{name}</th>" for name in SUMMARY_COLUMNS)
    rows = ("".join(f"<td>{_text(cell)}</td>" for cell in summary_row(player)) for player in players)
    return f'<div class="scroll"><table><tr>{head}</tr>{"".join(f"<tr>{row}</tr>" for row in rows)}</table></div>'


def _game(analysis: Analysis, anchor: str) -> str:
    game = analysis.game
    facts = [game.variant.title, *(game.tags.get(tag, "") for tag in ("Event", "Site", "Date"))]
    parts = [
        f'<h2 id="{anchor}">{_heading(analysis)}</h2>',
        '<p class="soft">' + _text(" \u00b7 ".join(fact for fact in facts if fact.strip("?.- "))) + "</p>",
        *(f'<p class="blunder">{_text(error.message)}</p>' for error in game.errors),
    ]
    if analysis.moves:
        figures = {ply: f"{anchor}-ply{ply + 1}" for ply in _turning_points(analysis.moves)}
        diagrams = "".join(_diagram(analysis.moves[ply], name) for ply, name in figures.items())
        parts += [
            _table(analysis.summaries()),
            f"<h3>Expected result</h3>{_graph(analysis.moves, figures)}",
            "<h3>Turning points</h3>",
            f'<div class="diagrams">{diagrams}</div>'
            if figures
            else "<p>No move changed the expected result much.</p>",
            "<h3>Moves</h3>",
        ]
    moves = map(_move, analysis.moves, game.nodes)
    return f"<section>{''.join(parts)}<p>{_remark(game.comment)} {' '.join(moves)}</p></section>\n"


def _turning_points(moves: list[JudgedMove]) -> list[int]:
    """The plies of the costliest mistakes, and of good moves if there is room, in the order played."""
    marked = [ply for ply, move in enumerate(moves) if move.judgement.mark]
    return sorted(sorted(marked, key=lambda ply: -moves[ply].judgement.loss)[:_TURNING_POINTS])


def _label(move: JudgedMove, text: str) -> str:
    return f'<span class="move {_MARK_CLASSES[move.judgement.mark]}">{text}</span>'


def _remark(text: str) -> str:
    return f' <span class="soft">{_text(text)}</span>' if text else ""


def _move(move: JudgedMove, node: Node) -> str:
    judgement = move.judgement
    needs_number = judgement.mark or move.board.turn is move.board.variant.first_mover
    text = move.text if needs_number else move.text.partition(" ")[2]
    return _label(move, text) + _remark(judgement.reason and f"({judgement.reason})") + _remark(node.comment)


def _diagram(move: JudgedMove, anchor: str) -> str:
    judgement, board = move.judgement, move.board
    arrows = [(judgement.move, RED), (judgement.best.move, GREEN)] if judgement.better else [(judgement.move, GREEN)]
    caption = f"<p>{_label(move, move.text)} {_text(judgement.reason)}.</p>"
    if judgement.better:
        words = re.findall(r"(?:\S+\. )?\S+", line_text(board, move.better_moves(), move.number))
        line = " ".join(f'<span class="move">{word}</span>' for word in words)
        caption += f'<p><span class="good">Better:</span> {line}</p><p class="soft">{move.expectation}</p>'
    return f'<figure id="{anchor}">{board_svg(board, arrows=arrows)}<figcaption>{caption}</figcaption></figure>'


def _graph(moves: list[JudgedMove], figures: dict[int, str]) -> str:
    """White's share of the result fills the graph from below."""
    left = top = _GRAPH_MARGIN
    right, bottom = left + _GRAPH_WIDTH, top + _GRAPH_HEIGHT
    at_start = moves[0].judgement.best.score.expected
    shares = [at_start if moves[0].board.turn is Color.WHITE else 1 - at_start, *(m.white_expects for m in moves)]
    points = [(left + _GRAPH_WIDTH * ply / len(moves), bottom - _GRAPH_HEIGHT * y) for ply, y in enumerate(shares)]
    frame = f'x="{left}" y="{top}" width="{_GRAPH_WIDTH}" height="{_GRAPH_HEIGHT}"'
    parts = [
        f'<rect {frame} fill="#3d3833"/>',
        f'<polygon points="{points_text([(left, bottom), *points, (right, bottom)])}" fill="#ece6da"/>',
        f'<path d="M{left} {(top + bottom) // 2}H{right}" stroke="#8a817a" stroke-dasharray="4 4"/>',
        f'<rect {frame} fill="none" stroke="#8a817a"/>',
        f'<text x="{left + 5}" y="{top + 14}" fill="#8a817a">White wins</text>',
        f'<text x="{left + 5}" y="{bottom - 6}" fill="#8a817a">Black wins</text>',
    ]
    step = 5 * (1 + len(moves) // 150)
    for ply, (move, (x, y)) in enumerate(zip(moves, points[1:], strict=True)):
        if move.number % step == 0 and move.board.turn is move.board.variant.first_mover:
            place = f'x="{x:.1f}" y="{bottom + 15}"'
            parts.append(f'<text {place} text-anchor="middle" fill="currentColor">{move.number}</text>')
        color = _MARK_COLORS.get(move.judgement.mark, "transparent")
        tip = f"<title>{move.text}: White expects {move.white_expects:.0%}</title>"
        dot = f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4.5" fill="{color}">{tip}</circle>'
        parts.append(f'<a href="#{figures[ply]}">{dot}</a>' if ply in figures else dot)
    box = f"0 0 {right + _GRAPH_MARGIN} {bottom + _AXIS_HEIGHT}"
    return (
        f'<svg viewBox="{box}" font-size="11" aria-label="The expected result after each move">{"".join(parts)}</svg>'
    )
