# What a selective search leaves out or looks at less. The numbers were tuned together, by matches.
from libc.stdlib cimport abs

from engine._alphabeta.score cimport NO_SCORE

cdef enum:
    STANDING_DEPTH = 12
    FUTILITY_DEPTH = 3
    UNGUIDED_DEPTH = 5  # from here up, a node without a table move loses a ply
    SINGULAR_DEPTH = 7
    SINGULAR_MARGIN = 14
    SURPRISE = 20  # a reduced move that beats alpha by more than this is searched again a ply deeper

cdef struct Node:
    int ply
    int depth
    int alpha
    int beta
    int standing  # the evaluation, where it may be used to prune; otherwise NO_SCORE
    int excluded  # the code of a move to leave out, or 0
    bint principal
    bint cutting  # expected to reach beta


# Scores spread out as they grow, so each margin grows with the bound that it is measured from.
cdef inline bint is_far_above(const Node* node) noexcept nogil:
    return node.depth <= STANDING_DEPTH and node.standing >= node.beta + 28 + 22 * node.depth + abs(node.beta) // 4


cdef inline bint is_futile_step(const Node* node, int index, int depth) noexcept nogil:
    """Whether a step near the leaves is too late or from too far behind. `depth` is what reductions leave it."""
    if node.depth > FUTILITY_DEPTH:
        return False
    return index >= 4 + node.depth * node.depth or node.standing + 10 + 15 * depth + abs(node.alpha) // 4 <= node.alpha


cdef inline bint is_futile_sacrifice(const Node* node, int depth) noexcept nogil:
    """A sacrifice may start a shot, so it is tried however late, and from much further behind."""
    return node.standing + 120 + 85 * depth + abs(node.alpha) // 2 <= node.alpha


cdef inline int reduction_for(const Node* node, int index, const int* logarithms) noexcept nogil:
    """In plies: 0.4 + 0.66 log(depth) log(moves tried), and more where the node looks lost or should have cut off."""
    cdef int amount
    if index < 2 + node.principal:
        return 0
    amount = 400 + logarithms[min(node.depth, 63)] * logarithms[min(index + 1, 63)] * 66 // 100 + 900 * node.cutting
    if node.standing != NO_SCORE:
        amount += 6 * max(-50, min(node.alpha - node.standing, 100))
    return min(amount // 1024, node.depth - 1)


cdef inline int root_reduction(int index, int depth) noexcept nogil:
    return index >= 3 and depth >= 4
