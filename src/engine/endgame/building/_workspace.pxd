# Tables unpacked in memory, a code for each index, while they are being built or verified.
from libc.stdint cimport uint8_t

from engine._moves.position cimport Move, Position, play
from engine._rules cimport Rules
from engine.endgame._code cimport DRAW, LOSS, WIN, better, is_reversible, no_move_code, one_ply_earlier, value_of
from engine.endgame._index cimport MATERIALS, Indexer, Layout, Numbering, Placement, Shape, index_of, place

cdef enum:  # A code is kept as its lowest byte.
    MAX_PLIES = 251
    NO_POSITION_BYTE = 254
    DRAW_BYTE = 255

cdef struct Codes:
    Shape shape
    uint8_t* by_side[2]

cdef struct Space:
    const Layout* layout
    const Rules* rules
    const Codes* by_material[MATERIALS]

cdef class Unpacked:
    cdef Codes codes
    cdef readonly Numbering numbering

cdef class Workspace:
    cdef Space space
    cdef Indexer indexer
    cdef dict tables
    cdef int require_successors(self, Unpacked table) except -1


cdef inline int code_of(uint8_t byte) noexcept nogil:
    """Of a position."""
    return <int>DRAW if byte == DRAW_BYTE else <int>byte


cdef inline int code_at(const Space* space, const Position* position) noexcept nogil:
    """The position's table must be in the space."""
    cdef Placement placement
    cdef const Codes* codes
    if not position.own:
        return no_move_code(space.rules, position)
    place(space.layout, position, &placement)
    codes = space.by_material[placement.material]
    return code_of(codes.by_side[placement.side][index_of(space.layout, &codes.shape, &placement)])


cdef inline int code_from_moves(
    const Space* space, const Position* position, const Move* moves, int total, bint exact
) noexcept nogil:
    cdef Position after
    cdef int index, code, best = LOSS if total else no_move_code(space.rules, position)
    for index in range(total):
        play(position, &moves[index], &after)
        code = code_at(space, &after)
        if not exact and not is_reversible(position, &moves[index]):
            code = value_of(code)
        best = better(best, one_ply_earlier(code))
        if best == WIN:
            break
    return best
