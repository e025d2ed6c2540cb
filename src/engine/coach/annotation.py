"""Writes the coach's findings into a game's tree. The author's notes stay, and a second analysis repeats nothing."""

from collections.abc import Sequence
from dataclasses import replace

from engine.coach.review import BETTER, JudgedMove
from engine.pdn.game import Node, Variation
from engine.pdn.writer import move_text
from engine.results import Score

_MARK_GLYPHS = frozenset(range(1, 7))  # from $1 for ! to $6 for ?!
_PROVEN, _LIKELY = 99, 50  # in men, for a result that has no count of moves


def annotated(nodes: Sequence[Node], moves: Sequence[JudgedMove], last_word: str = "") -> list[Node]:
    """A copy of the line."""
    line = [_annotated(node, move) for node, move in zip(nodes, moves, strict=True)]
    if last_word and last_word.partition(",")[0] not in line[-1].comment:
        line[-1].comment += f" {last_word}"
    return line


def _evaluation(score: Score) -> str:
    """As `[%eval]` has it in chess: men, or `#` and the winner's moves that remain."""
    sign = "-" * (score.value < 0)
    if not score.is_decisive:
        return f"{score.value / 100:.2f}"
    if score.is_proven and abs(score.win_in or 0) > 1:
        return f"#{sign}{abs(score.win_in or 0) // 2}"
    return f"{sign}{_PROVEN if score.is_proven else _LIKELY}.00"


def _annotated(node: Node, move: JudgedMove) -> Node:
    variations = (
        replace(variation, nodes=annotated(variation.nodes, judged)) if judged else variation
        for variation, judged in zip(node.variations, move.variations, strict=True)
    )
    judgement, node = move.judgement, replace(node, variations=tuple(variations))
    node.set_command("eval", _evaluation(move.white_score))
    if not judgement.mark:
        return node
    if not node.mark and _MARK_GLYPHS.isdisjoint(node.nags):
        node.mark = judgement.mark
    opening = f"{judgement.verdict.capitalize()}: {move_text(move.board, judgement.move)} "
    if opening not in node.comment:
        node.comment += f" {opening}{judgement.reason}. {move.expectation if judgement.better else ''}".rstrip()
    better = [Node(each) for each in move.better_moves()]
    if better and all(not line.nodes or line.nodes[0].move != better[0].move for line in node.variations):
        node.variations += (Variation(better, comment=BETTER),)
    return node
