"""The search's tuned numbers, which fill the struct of parameters.pxd. Margins are scores, in which a man is 100."""

from collections.abc import Mapping
from typing import NamedTuple


class Parameter(NamedTuple):
    """`step` is a change that should just be felt in play, and is where a tuner starts."""

    name: str
    default: int
    low: int
    high: int
    step: int
    help: str


PARAMETERS = tuple(
    Parameter(*row)
    for row in (
        ("aspiration_depth", 5, 1, 100, 1, "The first depth that is searched in a window"),
        ("aspiration_window", 12, 1, 500, 3, "That window's first reach on each side of the last score"),
        ("reverse_futility_depth", 12, 0, 100, 2, "The most depth at which an evaluation far above beta ends a node"),
        ("reverse_futility_margin", 28, 0, 500, 8, "How far above that is"),
        ("reverse_futility_per_ply", 22, 0, 200, 4, "And further for each ply of depth"),
        ("reverse_futility_growth", 64, 0, 512, 20, "And further by so many 256ths of beta"),
        ("safe_steps", 3, 0, 20, 1, "And the side to move must have so many steps that give nothing away"),
        ("safe_steps_growth", 4, 0, 32, 2, "And so many 16ths of one more for each ply of depth"),
        ("futility_depth", 3, 0, 20, 1, "The most depth at which a step is skipped"),
        ("futility_margin", 10, 0, 500, 6, "How far below alpha the evaluation must be for that"),
        ("futility_per_ply", 15, 0, 200, 5, "And further for each ply of depth"),
        ("futility_growth", 64, 0, 512, 20, "And further by so many 256ths of alpha"),
        ("late_move_count", 4, 1, 64, 1, "Steps after so many, plus the depth squared, are skipped anyway"),
        ("sacrifice_margin", 120, 0, 1000, 25, "How far below alpha the evaluation must be to skip a sacrifice"),
        ("sacrifice_per_ply", 85, 0, 500, 15, "And further for each ply of depth"),
        ("sacrifice_growth", 128, 0, 512, 30, "And further by so many 256ths of alpha"),
        ("reduction_base", 400, -2048, 2048, 200, "What every late step loses, in 1,024ths of a ply"),
        ("reduction_scale", 78, 0, 200, 10, "And so many hundredths of ln(depth) ln(moves tried) plies"),
        ("reduction_cut_node", 900, 0, 3072, 250, "And so many 1,024ths where a cutoff was expected"),
        ("reduction_pv_node", 400, 0, 3072, 250, "And so many less on the principal variation"),
        ("reduction_behind", 6, 0, 50, 2, "And so many for each point that the evaluation is below alpha"),
        ("reduction_most_ahead", 50, 0, 500, 20, "The most points above alpha that count for that"),
        ("reduction_most_behind", 100, 0, 500, 30, "The most points below alpha that count for that"),
        ("reduction_full_moves", 2, 1, 64, 1, "Steps that are not late; one more on the principal variation"),
        ("shot_depth", 10, 1, 100, 2, "From this depth a sacrifice that follows its side's last one is not reduced"),
        ("root_full_moves", 3, 1, 256, 1, "Root moves that do not lose a ply"),
        ("root_reduction_depth", 4, 2, 100, 1, "The first depth at which the others do"),
        (
            "iir_depth",
            5,
            2,
            100,
            1,
            "Internal iterative reduction: from this depth a node with no table move loses a ply",
        ),
        ("deeper_margin", 20, 0, 1000, 8, "A reduced move that beats alpha by more is searched again a ply deeper"),
        ("singular_depth", 6, 3, 100, 1, "From this depth the table's move may gain a ply"),
        ("singular_margin", 14, 1, 500, 4, "It does if all other moves are so much worse"),
        ("singular_table_depth", 3, 0, 20, 1, "And if its entry is at most so many plies too shallow"),
        ("double_margin", 25, 0, 1000, 8, "It gains two plies if the others are worse by so much more"),
        ("history_per_ply", 750, 1, 4000, 100, "What a cutoff adds to a step's history, for each ply of depth"),
        ("history_most", 3000, 1, 16000, 600, "The most that it adds"),
        ("history_malus", 30, 0, 64, 5, "The steps tried before it lose so many 16ths of that"),
        ("idle_damping", 70, 0, 100, 15, "The percentage that an evaluation loses as the idle count runs out"),
    )
)


def tuned_values(own: Mapping[str, int]) -> dict[str, int]:
    """The defaults, but for a variant's `own` values."""
    return {parameter.name: parameter.default for parameter in PARAMETERS} | dict(own)
