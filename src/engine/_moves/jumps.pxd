# Short jumps, for all the pieces of a side at once.
from engine._moves.position cimport SACRIFICE, THREATENED, UNSURE, Position
from engine._moves.traits cimport Kind, Piece, all_squares, crown_row, jump_directions, may_jump, step, traits
from engine._platform.intrinsics cimport Bits

cdef struct Dangers:  # for the steps of the side to move
    Bits sacrifices[4]  # their targets, by direction
    Bits unsafe  # the same for a flying king's steps, roughly
    int flags  # that they all have


cdef inline Bits exposed(Kind* kind, Bits foes, Bits empty, int direction) noexcept nogil:
    """The foes with an empty square behind them."""
    return step(kind, empty, direction ^ 2) & foes


cdef inline Bits takeoffs(Kind* kind, Piece* piece, Bits foes, Bits empty) noexcept nogil:
    """The squares from which such a piece has a jump."""
    cdef Bits squares = 0
    cdef int direction
    for direction in range(jump_directions(kind)):
        if may_jump(kind, piece, direction):
            squares |= step(kind, exposed(kind, foes, empty, direction), direction ^ 2)
    return squares


cdef inline Bits landings_of(Kind* kind, Piece* piece, Bits men, int direction, Bits foes, Bits empty) noexcept nogil:
    if not may_jump(kind, piece, direction):
        return 0
    return step(kind, step(kind, men, direction) & exposed(kind, foes, empty, direction), direction)


cdef inline Bits passing_squares(Kind* kind, Piece* piece, Bits foes) noexcept nogil:
    """Where a man that is crowned in passing might go on as a king. In dama that is only along the far rank."""
    if traits(kind).orthogonal:
        return crown_row(kind, piece) & (0 - <Bits>(foes & crown_row(kind, piece) != 0))
    return crown_row(kind, piece)


cdef inline Dangers dangers_of(Kind* kind, Piece* foe_man, const Position* position, Bits unsafe) noexcept nogil:
    """A step loses a piece if it walks into a jump, opens the square behind a friend, or leaves a threat standing.

    `unsafe` has any squares where a flying king could take a piece.
    """
    cdef Bits empty = all_squares(kind) ^ (position.own | position.foe), foe_kings = position.foe & position.kings
    cdef Bits attacked[8]
    cdef Bits hanging, guards = 0, victims = 0, landings
    cdef Dangers dangers
    cdef int direction
    for direction in range(jump_directions(kind)):
        attacked[direction] = step(kind, position.foe if may_jump(kind, foe_man, direction) else foe_kings, direction)
        hanging = exposed(kind, attacked[direction], empty, direction)
        unsafe |= hanging
        guards |= step(kind, attacked[direction] & position.own, direction)
        victims |= hanging & position.own
    landings, dangers.unsafe = guards & empty, unsafe
    for direction in range(4):
        dangers.sacrifices[direction] = unsafe | attacked[direction ^ 2] | step(kind, guards, direction)
        dangers.sacrifices[direction] |= ~(landings | step(kind, victims, direction)) & (0 - <Bits>(victims != 0))
    # With several threats, a step that meets one may leave another.
    dangers.flags = THREATENED * (victims != 0) | UNSURE * (landings & (landings - 1) | victims & (victims - 1) != 0)
    if traits(kind).men_spare_kings or traits(kind).crowning_wins or (traits(kind).flying_kings and foe_kings):
        dangers.flags |= UNSURE
    return dangers


cdef inline int flags_of(const Dangers* dangers, int direction, int target) noexcept nogil:
    return dangers.flags | SACRIFICE * (dangers.sacrifices[direction] >> target & 1) if dangers else 0


cdef inline int flying_flags_of(const Dangers* dangers, int target) noexcept nogil:
    return dangers.flags | UNSURE | SACRIFICE * (dangers.unsafe >> target & 1) if dangers else 0
