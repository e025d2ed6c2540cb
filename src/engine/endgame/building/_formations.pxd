# The formations of one group (see _index.pxd), and the steps between them.
from libc.stdint cimport int8_t, uint32_t

from engine._moves.position cimport Traits
from engine._platform.intrinsics cimport Bits, bit, lowest
from engine.endgame._index cimport Indexer, Layout, on_spiral, placing_of, spiral_rank
from engine.endgame.building._planes cimport Plane

cdef enum:
    MAX_STEPS = 128

cdef struct Ranks:  # what is known of a group's formations, by their numbers
    const Layout* layout
    const Traits* traits
    int8_t neighbours[8][64]  # by direction and bit; -1 off the board
    Bits adjacent[64]  # by a step
    const Bits* men  # by placing
    const Bits* kings  # by set
    const Bits* other_kings  # the sets of one king fewer
    const uint32_t* with_king  # by bit, then by such a set: the set that a king there makes of it
    const Bits* sound  # a row with the lanes in which no king stands on a man
    const Bits* vacant  # for each bit as the other side sees it, a row with the sound lanes that have no piece there
    uint32_t placings
    uint32_t king_sets
    uint32_t other_sets
    size_t size
    size_t words

cdef struct Step:
    uint32_t formation  # after it
    uint32_t target
    Bits starts_line  # all ones, unless it passes the last step's target

cdef class KingSets:
    cdef Plane sets, others, with_king

cdef class Formations:
    cdef Ranks ranks
    cdef readonly object group
    cdef Indexer indexer
    cdef KingSets king_sets
    cdef Plane men, rows


cdef inline int list_steps(const Ranks* ranks, uint32_t formation, Step* steps) noexcept nogil:
    """Those that can be taken back, on a board without the other side. The formation must be sound."""
    cdef uint32_t after, kings_number = formation % ranks.king_sets, start = formation - kings_number
    cdef Bits men = ranks.men[formation // ranks.king_sets], kings = ranks.kings[kings_number]
    cdef const uint32_t* with_king
    cdef Bits starts_line, left = kings, places = on_spiral(ranks.layout, kings)
    cdef int origin, target, direction, total = 0
    while left:
        origin = lowest(left)
        left &= left - 1
        with_king = ranks.with_king + spiral_rank(ranks.layout, places ^ bit(ranks.layout.turns[origin]))
        for direction in range(4):
            target, starts_line = ranks.neighbours[direction][origin], ~<Bits>0
            while target >= 0 and not (men | kings) & bit(target):
                steps[total] = Step(start + with_king[<size_t>target * ranks.other_sets], target, starts_line)
                total += 1
                target, starts_line = ranks.neighbours[direction][target] if ranks.traits.flying_kings else -1, 0
    left = men if ranks.traits.orthogonal else 0
    while left:
        origin = lowest(left)
        left &= left - 1
        for direction in range(0, 4, 2):
            target = ranks.neighbours[direction][origin]
            if target >= 0 and not (men | kings) & bit(target):
                after = placing_of(ranks.layout, men ^ bit(origin) ^ bit(target)).number * ranks.king_sets
                steps[total] = Step(after + kings_number, target, ~<Bits>0)
                total += 1
    return total


cdef inline Bits pieces_of(const Ranks* ranks, uint32_t formation) noexcept nogil:
    """None if it is not sound."""
    cdef Bits men = ranks.men[formation // ranks.king_sets], kings = ranks.kings[formation % ranks.king_sets]
    return 0 if men & kings else men | kings


cdef inline void find_positions(const Ranks* ranks, Bits foes, Bits* row) noexcept nogil:
    """The lanes that make a position with the other side's pieces, of which there must be some."""
    cdef size_t word, words = ranks.words
    cdef const Bits* vacant = ranks.sound
    for word in range(words):
        row[word] = vacant[word]
    while foes:
        vacant = ranks.vacant + lowest(foes) * words
        foes &= foes - 1
        for word in range(words):
            row[word] &= vacant[word]
