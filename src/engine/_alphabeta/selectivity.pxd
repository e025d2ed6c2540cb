# What a selective search leaves out or looks at less.
from libc.stdlib cimport abs

from engine._alphabeta.parameters cimport Parameters
from engine._alphabeta.score cimport NO_SCORE
from engine._bitboard cimport Generator
from engine._moves.position cimport MAX_MOVES, SACRIFICE, UNSURE, Move, Position, play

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

cdef struct Pruning:  # what is the same for all the steps of a node
    int full_moves  # that are not reduced
    int base  # of a reduction
    int slope  # of a reduction, by the logarithm of the step's place
    int late_moves  # after so many only sacrifices are tried
    int step_gap  # how far the evaluation is below alpha, less the fixed margins; negative if nothing is skipped
    int sacrifice_gap
    bint is_in_shot


cdef inline bint is_sacrifice(const Generator* generator, const Position* position, const Move* move) noexcept nogil:
    cdef Position after
    if not move.flags & UNSURE:
        return move.flags & SACRIFICE != 0
    play(position, move, &after)
    return generator.can_capture(&after)


cdef inline int share_of(int bound, int growth) noexcept nogil:
    """Scores spread out as they grow, so each margin grows with the bound that it is measured from."""
    return abs(bound) * growth >> 8


cdef inline bint is_reverse_futile(const Parameters* tuned, const Node* node) noexcept nogil:
    """Reverse futility pruning: the evaluation is so far above beta that the node ends."""
    cdef int margin = tuned.reverse_futility_margin + tuned.reverse_futility_per_ply * node.depth
    margin += share_of(node.beta, tuned.reverse_futility_growth)
    return node.depth <= tuned.reverse_futility_depth and node.static_eval >= node.beta + margin


cdef inline int sacrifice_gap(const Parameters* tuned, const Node* node) noexcept nogil:
    return node.alpha - node.static_eval - tuned.sacrifice_margin - share_of(node.alpha, tuned.sacrifice_growth)


cdef inline bint is_hopeless(const Parameters* tuned, const Node* node) noexcept nogil:
    """Razoring: near the leaves, the evaluation is so far below alpha that even a sacrifice would be skipped."""
    return (node.depth <= tuned.futility_depth) & (sacrifice_gap(tuned, node) >= tuned.sacrifice_per_ply * node.depth)


cdef inline bint has_room(
    const Parameters* tuned, const Generator* generator, const Position* position, const Move* steps, int total,
    int depth,
) noexcept nogil:
    """A side that is running out of safe steps may be blocked or trapped, however far ahead it is."""
    cdef int index, wanted = tuned.safe_steps + (tuned.safe_steps_growth * depth >> 4)
    for index in range(total):
        if wanted <= 0:
            break
        wanted -= not is_sacrifice(generator, position, &steps[index])
    return wanted <= 0


cdef inline Pruning pruning_of(
    const Parameters* tuned, const Node* node, unsigned captures, const int* logarithms
) noexcept nogil:
    """Reductions are greater where the node looks lost or should have cut off.

    After an odd number of `captures` the last step was the mover's own, and so a sacrifice. Each further one looks
    worse than the last, and their reductions would add up until no shot could be seen to its end.
    """
    cdef int behind = node.alpha - node.static_eval
    cdef Pruning pruning
    pruning.is_in_shot = captures & (node.depth >= tuned.shot_depth)
    pruning.full_moves = tuned.reduction_full_moves + node.pv_node
    pruning.slope = logarithms[min(node.depth, 63)] * tuned.reduction_scale
    pruning.base = tuned.reduction_base
    pruning.base += tuned.reduction_cut_node * node.cut_node - tuned.reduction_pv_node * node.pv_node
    pruning.late_moves, pruning.step_gap, pruning.sacrifice_gap = MAX_MOVES, -1, -1
    if node.static_eval == NO_SCORE:
        return pruning
    pruning.base += tuned.reduction_behind * max(-tuned.reduction_most_ahead, min(behind, tuned.reduction_most_behind))
    pruning.sacrifice_gap = sacrifice_gap(tuned, node)
    if node.depth <= tuned.futility_depth:
        pruning.late_moves = tuned.late_move_count + node.depth * node.depth
        pruning.step_gap = behind - tuned.futility_margin - share_of(node.alpha, tuned.futility_growth)
    return pruning


cdef inline int late_move_reduction(const Pruning* pruning, int depth, int index, const int* logarithms) noexcept nogil:
    """In plies. It never falls as `index` grows."""
    cdef int amount = pruning.base + <int>(<unsigned>(pruning.slope * logarithms[min(index + 1, 63)]) // 100)
    return min(<int>(<unsigned>max(amount, 0) // PLY), depth - 1) if index >= pruning.full_moves else 0


cdef inline bint is_futile_step(const Parameters* tuned, const Pruning* pruning, int index, int depth) noexcept nogil:
    """Whether a step near the leaves is too late or from too far behind. `depth` is what reductions leave it."""
    return (index >= pruning.late_moves) | (pruning.step_gap >= tuned.futility_per_ply * depth)


cdef inline bint is_futile_sacrifice(const Parameters* tuned, const Pruning* pruning, int depth) noexcept nogil:
    """A sacrifice may start a shot, so it is tried however late, and from much further behind."""
    return pruning.sacrifice_gap >= tuned.sacrifice_per_ply * depth


cdef inline int root_reduction(const Parameters* tuned, int index, int depth) noexcept nogil:
    return index >= tuned.root_full_moves and depth >= tuned.root_reduction_depth
