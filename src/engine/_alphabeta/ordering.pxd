# Which move to try next, learned from the cutoffs so far.
from libc.stdint cimport int16_t
from libc.stdlib cimport abs

from engine._alphabeta.table cimport move_code
from engine._platform.intrinsics cimport count
from engine._position cimport Move

cdef enum:
    HISTORY_LIMIT = 16384
    STEPS = 256  # see step_index
    # The weight of a move that has had its turn.
    UNTRIED = 0
    TRIED = 1

cdef struct History:  # by the side to move first
    int16_t alone[2][STEPS]
    int16_t after[2][2][STEPS][STEPS]  # by how many plies back, less one, and the move made then

cdef struct Context:  # the three rows of History that apply at a node
    int16_t* alone
    int16_t* reply
    int16_t* follow_up


cdef inline int step_index(const Move* move) noexcept nogil:
    """The target and two bits mixed from the distance, which tell the four single steps apart on every board."""
    return move.target << 2 | ((25 * (move.target - move.origin)) >> 4 & 3)


cdef inline int merit(const Context* context, const Move* move) noexcept nogil:
    cdef int index = step_index(move)
    return context.alone[index] + context.reply[index] + context.follow_up[index]


cdef inline bint bring_forward(Move* moves, int total, int code) noexcept nogil:
    """Puts the move with that code first, if there is one."""
    cdef int index
    for index in range(total if code else 0):
        if move_code(&moves[index]) == code:
            moves[0], moves[index] = moves[index], moves[0]
            return True
    return False


cdef inline void rank_moves(const Context* context, Move* moves, int first, int total) noexcept nogil:
    cdef int index
    for index in range(first, total):
        moves[index].weight = merit(context, &moves[index]) + 4 * HISTORY_LIMIT * count(moves[index].captured)


cdef inline void pick_next(Move* moves, int first, int total) noexcept nogil:
    cdef int index, chosen = first, best = moves[first].weight
    for index in range(first + 1, total):
        chosen = index if moves[index].weight > best else chosen
        best = max(best, moves[index].weight)
    moves[first], moves[chosen] = moves[chosen], moves[first]


cdef inline void nudge(int16_t* entry, int bonus) noexcept nogil:
    entry[0] += bonus - entry[0] * abs(bonus) // <int>HISTORY_LIMIT


cdef inline void reward(const Context* context, const Move* moves, int best, int amount) noexcept nogil:
    """Learns from a cutoff by moves[best], after those before it failed or were pruned."""
    cdef int index, step, bonus
    for index in range(best + 1):
        if moves[index].weight == UNTRIED:
            continue
        step = step_index(&moves[index])
        bonus = amount if index == best else -amount
        nudge(&context.alone[step], bonus)
        nudge(&context.reply[step], bonus)
        nudge(&context.follow_up[step], bonus)
