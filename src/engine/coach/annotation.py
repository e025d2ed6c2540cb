"""Writes the coach's findings into a game's tree. The author's notes stay, and a second analysis repeats nothing."""

from collections.abc import Sequence
from dataclasses import replace

from engine._board import Move
from engine.board import Board
from engine.coach.judge import VERDICTS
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


def evaluation_text(score: Score) -> str:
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
    node.set_command("eval", evaluation_text(move.white_score))
    reason = f"{judgement.reason}. {move.expectation if judgement.better else ''}"
    add_verdict(node, move.board, judgement.mark, reason, move.better_moves())
    return node


def add_verdict(node: Node, board: Board, mark: str, reason: str, better: Sequence[Move]) -> None:
    """The reason reads on from the move, which is played on the board."""
    if not mark:
        return
    if not node.mark and _MARK_GLYPHS.isdisjoint(node.nags):
        node.mark = mark
    opening = f"{VERDICTS[mark].capitalize()}: {move_text(board, node.move)} "
    if opening not in node.comment:
        node.comment += f" {opening}{reason}".rstrip()
    if better and not any(line.starts_with(better[0]) for line in node.variations):
        node.variations += (Variation([Node(each) for each in better], comment=BETTER),)
