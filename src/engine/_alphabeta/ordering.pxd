# Which move to try next, learned from the cutoffs so far.
from libc.stdint cimport UINT32_MAX, int16_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport abs

from engine._alphabeta.parameters cimport Parameters
from engine._alphabeta.table cimport move_code
from engine._bitboard cimport Geometry
from engine._moves.position cimport MAX_MOVES, SACRIFICE, THREATENED, Move, Position
from engine._platform.intrinsics cimport Bits, count, require

cdef enum:
    HISTORY_LIMIT = 16384
    STEPS = 256  # see step_index
    PATTERN_BITS = 16
    MOST_TRIED = 31  # later steps go unpunished
    KEY_BLOCK = 8  # keys that are compared together

cdef struct History:
    int16_t by_pattern[1 << PATTERN_BITS]  # a hash of the step and of the pieces around its target
    int16_t by_flags[2][4][STEPS]  # by the side to move, and by SACRIFICE and THREATENED
    int16_t continuation[2][STEPS][STEPS]  # by the side to move and the move before

cdef struct Tried:  # the steps of a node that were searched without a cutoff
    uint16_t count
    uint16_t places[MOST_TRIED]

cdef struct Picker:  # The search fills in the first group.
    History* history
    const Position* position
    const Geometry* geometry
    int last_step
    Tried* tried
    uint32_t* keys  # with room for one more block. The best move has the least, and its low bits are its place.

    Move* moves
    int total
    int placed  # 1 if the table's move stands first
    uint32_t key  # of the last move given out

cdef struct Records:  # what History knows of one step
    int16_t* by_pattern
    int16_t* by_flags
    int16_t* continuation


cdef inline int step_index(const Move* move) noexcept nogil:
    """The target and two bits mixed from the distance, which tell the four single steps apart on every board."""
    return move.target << 2 | ((25 * (move.target - move.origin)) >> 4 & 3)


cdef inline Records records_of(const Picker* picker, const Move* move) noexcept nogil:
    cdef int step = step_index(move), side = picker.position.side
    cdef Bits near = picker.geometry.surroundings[move.target]
    cdef uint64_t pattern = (picker.position.own & near) * 0x9E3779B97F4A7C15ULL
    pattern += (picker.position.foe & near) * 0xC2B2AE3D27D4EB4FULL
    return Records(
        &picker.history.by_pattern[pattern >> (64 - PATTERN_BITS) ^ step ^ STEPS * side],
        &picker.history.by_flags[side][(move.flags & (SACRIFICE | THREATENED)) >> 1][step],
        &picker.history.continuation[side][picker.last_step][step],
    )


cdef inline bint start_picking(Picker* picker, Move* moves, int total, int code) noexcept nogil:
    """Puts the move with that code first, if there is one."""
    cdef int index
    picker.moves, picker.total, picker.placed, picker.key = moves, total, 0, 0
    for index in range(total if code else 0):
        if move_code(&moves[index]) == code:
            moves[0], moves[index] = moves[index], moves[0]
            picker.placed = 1
            break
    return picker.placed


cdef inline uint32_t rank_moves(Picker* picker) noexcept nogil:
    """Returns the least key."""
    cdef uint32_t key, least = UINT32_MAX
    cdef Records records
    cdef int index, score
    picker.keys[0] = UINT32_MAX
    for index in range(picker.placed, picker.total):
        if picker.moves[0].captured:
            score = count(picker.moves[index].captured)
        else:
            records = records_of(picker, &picker.moves[index])
            score = 4 * records.by_pattern[0] + 2 * records.by_flags[0] + records.continuation[0]
        key = picker.keys[index] = <uint32_t>(8 * HISTORY_LIMIT - score) * MAX_MOVES + index
        least = min(least, key)
    for index in range(KEY_BLOCK):
        picker.keys[picker.total + index] = UINT32_MAX
    return least


cdef inline uint32_t key_after(const uint32_t* keys, int total, uint32_t key) noexcept nogil:
    """Earlier keys wrap round to the greatest gaps, so nothing has to be moved or struck out."""
    cdef uint32_t least = UINT32_MAX
    cdef size_t index, blocks = (<size_t>total + KEY_BLOCK - 1) // KEY_BLOCK
    for index in range(KEY_BLOCK * blocks):
        least = min(least, keys[index] + ~key)
    return least - ~key


cdef inline Move* next_move(Picker* picker, int index) noexcept nogil:
    """`index` counts the calls. The others are ranked only if the table's move fails."""
    if index >= picker.placed:
        picker.key = rank_moves(picker) if index == picker.placed else key_after(picker.keys, picker.total, picker.key)
    require(<int>(picker.key % MAX_MOVES) < picker.total)
    return &picker.moves[picker.key % MAX_MOVES]


cdef inline void note_tried(Picker* picker, const Move* move) noexcept nogil:
    if picker.tried.count < MOST_TRIED:
        picker.tried.places[picker.tried.count] = move - picker.moves
        picker.tried.count += 1


cdef inline void add_with_gravity(int16_t* entry, int bonus) noexcept nogil:
    entry[0] += bonus - entry[0] * abs(bonus) // <int>HISTORY_LIMIT


cdef inline void update_history(const Picker* picker, const Move* move, int bonus) noexcept nogil:
    cdef Records records = records_of(picker, move)
    add_with_gravity(records.by_pattern, bonus)
    add_with_gravity(records.by_flags, bonus)
    add_with_gravity(records.continuation, bonus)


cdef inline void update_histories(
    const Picker* picker, const Move* best, const Parameters* tuned, int depth
) noexcept nogil:
    """Learns from a step's cutoff."""
    cdef int index, bonus = min(tuned.history_per_ply * depth, tuned.history_most)
    cdef int malus = min(bonus * tuned.history_malus >> 4, <int>HISTORY_LIMIT)
    update_history(picker, best, bonus)
    for index in range(picker.tried.count):
        update_history(picker, &picker.moves[picker.tried.places[index]], -malus)
