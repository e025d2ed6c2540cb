"""The network's shape as data, from which weights are stored, loaded and trained."""
from collections import namedtuple

from engine._rules cimport RuleSet

# `size` is the bytes of a stored number, `one` the integer for 1.0, and `limit` how far from zero training may go.
Layer = namedtuple("Layer", "name shape size one limit")

STAGE_LAYERS = (
    Layer("pieces", (KINDS * 64, WIDTH), 2, SUM_ONE, 1.98),
    Layer("piece_bias", (WIDTH,), 2, SUM_ONE, 1.98),
    Layer("hidden", (PRODUCTS, HIDDEN), 1, HIDDEN_WEIGHT_ONE, 1.98),
    Layer("hidden_bias", (HIDDEN,), 2, ACTIVATION_ONE, 8),
    Layer("tail", (HIDDEN, TAIL), 2, TAIL_WEIGHT_ONE, 8),
    Layer("tail_bias", (TAIL,), 2, ACTIVATION_ONE, 8),
    Layer("output", (TAIL,), 2, TAIL_WEIGHT_ONE, 8),
    Layer("bypass", (HIDDEN,), 2, TAIL_WEIGHT_ONE, 8),  # from the unclipped hidden layer straight to the output
    Layer("output_bias", (1,), 2, ACTIVATION_ONE, 8),
)
PATTERN_LAYER = Layer("patterns", (PATTERNS, PATTERN_ENTRIES, HIDDEN), 1, PATTERN_ONE, 1)


def pattern_bits(RuleSet rule_set not None):
    """The bits of each pattern's squares in White's view. Stored weights depend on this layout."""
    variant = rule_set.variant
    if variant.orthogonal:  # Two files by four ranks, then four by two.
        windows = [(file, rank, 2, 4) for file in (0, 2, 4, 6) for rank in (1, 3)]
        windows += [(file, rank, 4, 2) for file in (1, 3) for rank in (1, 2, 4, 5)]
    else:
        corners = [round(index * (variant.size - 4) / 3) for index in range(4)]
        windows = [(file, rank, 4, 4) for file in corners for rank in corners]
    patterns = []
    for left, bottom, width, height in windows:
        squares = [variant.core_square_at(left + x, bottom + y) for y in range(height) for x in range(width)]
        patterns.append([rule_set.bit_of[<int>square] for square in squares if square])
    return patterns
