# Positions, moves and the traits of move rules, the same for every variant.
#
# Bits rise with the square numbers, so Black starts on the low bits and White moves down. The diagonal boards skip one
# bit after every two rows, which makes each diagonal step a constant shift: 4 or 5 on 32 squares, 5 or 6 on 50.
# Dama uses all 64 bits, a8 lowest.
from libc.stdint cimport int32_t, uint8_t, uint64_t

from engine._platform.intrinsics cimport Bits, bit, fold

cdef enum:
    WHITE = 0
    BLACK = 1
    # Room that every move list must have. The most moves known is 1,722, in dama; a generator that finds more than
    # this returns TOO_MANY_MOVES and never a shortened list.
    MAX_MOVES = 4096
    TOO_MANY_MOVES = -1
    NO_MOVES = -2
    MAX_RUN = 3  # steps in a row by one king, where they are limited

cdef enum:  # A move's flags. All but the first are set only by a generator's `flagged_steps`.
    KING = 1  # the piece is a king after the move
    SACRIFICE = 2  # the other side can capture after it
    THREATENED = 4  # and could have before it, with a short jump
    UNSURE = 8  # SACRIFICE is only a guess

cdef struct Traits:  # variants.MOVE_RULES
    int squares
    bint orthogonal
    bint flying_kings
    bint men_capture_backwards
    bint majority_capture
    bint removes_at_once
    bint crowns_in_passing
    bint men_spare_kings
    bint captures_orthogonally
    bint weighs_kings
    bint king_takes_first
    bint takes_most_kings
    bint takes_kings_soonest
    bint stops_behind_king
    bint limits_king_steps
    bint crowning_wins

cdef struct Position:
    Bits own  # the pieces of the side to move
    Bits foe
    Bits kings  # of both sides
    int side
    unsigned runs  # where king steps are limited, a byte for each colour: one king's steps in a row * 64 + its bit

cdef struct Move:
    Bits captured
    uint8_t origin
    uint8_t target
    uint8_t flags
    uint8_t place  # of a capture, in the generator's list
    int32_t weight  # from a generator, the routes merged into this move


cdef inline bint ends_as_king(const Move* move) noexcept nogil:
    return move.flags & KING


cdef inline void play(const Position* position, const Move* move, Position* after) noexcept nogil:
    """`after` may be `position` itself. Runs are left to `runs_after`."""
    cdef Bits origin = bit(move.origin), target = bit(move.target)
    cdef Bits mover = (position.own ^ origin) | target
    after.kings = (position.kings & ~(origin | move.captured)) | (<Bits>(move.flags & KING) << move.target)
    after.own = position.foe ^ move.captured
    after.foe = mover
    after.side = position.side ^ 1
    after.runs = 0


cdef inline unsigned runs_after(const Position* position, const Move* move) noexcept nogil:
    """Any other move ends a run, and so does the loss of its king or of the side's last man."""
    cdef unsigned own = position.runs >> 8 * position.side & 255, foe = position.runs >> 8 * (position.side ^ 1) & 255
    if move.captured or not position.kings & bit(move.origin) or not position.own & ~position.kings:
        own = 0
    else:
        own = ((own & ~63 if own & 63 == move.origin else 0) + 64) | move.target
    if move.captured & bit(foe & 63) or not position.foe & ~position.kings & ~move.captured:
        foe = 0
    return own << 8 * position.side | foe << 8 * (position.side ^ 1)


cdef inline Bits tired_king(const Position* position) noexcept nogil:
    """The mover's king that may not step, if any."""
    cdef unsigned run = position.runs >> 8 * position.side & 255
    return bit(run & 63) if run >> 6 == MAX_RUN else 0


cdef inline bint same_position(const Position* a, const Position* b) noexcept nogil:
    return a.own == b.own and a.foe == b.foe and a.kings == b.kings and a.side == b.side and a.runs == b.runs


cdef inline bint same_move(const Move* a, const Move* b) noexcept nogil:
    return a.captured == b.captured and a.origin == b.origin and a.target == b.target and not (a.flags ^ b.flags) & KING


cdef inline uint64_t position_key(const Position* position) noexcept nogil:
    # Three multiplications cost less than keeping a Zobrist key through a chain of captures.
    cdef uint64_t pieces = fold(position.own ^ 0x8BB84B93962EACC9ULL, position.foe ^ 0x4B33A62ED433D4A3ULL)
    cdef uint64_t kings = fold(position.kings ^ 0xD1B54A32D192ED03ULL, 0xAEF17502108EF2D9ULL)
    cdef uint64_t turn = position.side + 2 * position.runs
    return fold(pieces ^ kings, 0xDB4F0B9175AE2165ULL + 0x3C6EF372FE94F82AULL * turn)
