# What a selective search leaves out or looks at less.
from libc.stdlib cimport abs

from engine._alphabeta.parameters cimport Parameters
from engine._alphabeta.score cimport NO_SCORE

cdef enum:
    PLY = 1024  # the unit of reductions

cdef struct Node:
    int ply
    int depth
    int alpha
    int beta
    int static_eval  # where it may be used to prune; otherwise NO_SCORE
    int excluded  # the code of a move to leave out, or 0
    bint pv_node  # searched with an open window
    bint cut_node  # expected to reach beta


cdef inline int share_of(int bound, int growth) noexcept nogil:
    """Scores spread out as they grow, so each margin grows with the bound that it is measured from."""
    return abs(bound) * growth >> 8


cdef inline bint is_reverse_futile(const Parameters* tuned, const Node* node) noexcept nogil:
    """Reverse futility pruning: the evaluation is so far above beta that the node ends."""
    cdef int margin = tuned.reverse_futility_margin + tuned.reverse_futility_per_ply * node.depth
    margin += share_of(node.beta, tuned.reverse_futility_growth)
    return node.depth <= tuned.reverse_futility_depth and node.static_eval >= node.beta + margin


cdef inline bint is_futile_step(const Parameters* tuned, const Node* node, int index, int depth) noexcept nogil:
    """Whether a step near the leaves is too late or from too far behind. `depth` is what reductions leave it."""
    cdef int margin = tuned.futility_margin + tuned.futility_per_ply * depth
    if node.depth > tuned.futility_depth:
        return False
    if index >= tuned.late_move_count + node.depth * node.depth:
        return True
    return node.static_eval + margin + share_of(node.alpha, tuned.futility_growth) <= node.alpha


cdef inline bint is_futile_sacrifice(const Parameters* tuned, const Node* node, int depth) noexcept nogil:
    """A sacrifice may start a shot, so it is tried however late, and from much further behind."""
    cdef int margin = tuned.sacrifice_margin + tuned.sacrifice_per_ply * depth
    return node.static_eval + margin + share_of(node.alpha, tuned.sacrifice_growth) <= node.alpha


cdef inline int late_move_reduction(
    const Parameters* tuned, const Node* node, int index, const int* logarithms
) noexcept nogil:
    """Late move reductions, in plies: more where the node looks lost or should have cut off."""
    cdef int amount, behind = node.alpha - node.static_eval
    if index < tuned.reduction_full_moves + node.pv_node:
        return 0
    amount = logarithms[min(node.depth, 63)] * logarithms[min(index + 1, 63)] * tuned.reduction_scale // 100
    amount += tuned.reduction_base + tuned.reduction_cut_node * node.cut_node - tuned.reduction_pv_node * node.pv_node
    if node.static_eval != NO_SCORE:
        amount += tuned.reduction_behind * max(-tuned.reduction_most_ahead, min(behind, tuned.reduction_most_behind))
    return min(max(amount, 0) // PLY, node.depth - 1)


cdef inline int root_reduction(const Parameters* tuned, int index, int depth) noexcept nogil:
    return index >= tuned.root_full_moves and depth >= tuned.root_reduction_depth
