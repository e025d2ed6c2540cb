# Tag types that specialise the move generator at compile time. Only a tag pointer's type matters here, and the C
# compiler folds each function below to a constant or a shift.
from engine._platform.intrinsics cimport Bits
from engine._position cimport Position

cdef struct American:
    Position position
cdef struct International:
    Position position
cdef struct Brazilian:
    Position position
cdef struct Russian:
    Position position
cdef struct Turkish:
    Position position
cdef struct Federation:
    Position position

ctypedef fused Kind:
    American
    International
    Brazilian
    Russian
    Turkish
    Federation

# Who is moving: a man of either colour, or a king that moves one step.
cdef struct White:
    char unused
cdef struct Black:
    char unused
cdef struct ShortKing:
    char unused

ctypedef fused Side:
    White
    Black

ctypedef fused Piece:
    White
    Black
    ShortKing


cdef inline bint orthogonal(Kind* kind) noexcept nogil:
    return Kind is Turkish or Kind is Federation


cdef inline int square_count(Kind* kind) noexcept nogil:
    return 64 if orthogonal(kind) else 50 if Kind is International else 32


cdef inline bint flying_kings(Kind* kind) noexcept nogil:
    return Kind is not American


cdef inline bint men_capture_backwards(Kind* kind) noexcept nogil:
    return Kind is International or Kind is Brazilian or Kind is Russian


cdef inline bint majority_capture(Kind* kind) noexcept nogil:
    return Kind is not American and Kind is not Russian


cdef inline bint removes_at_once(Kind* kind) noexcept nogil:
    return orthogonal(kind)


cdef inline bint crowns_in_passing(Kind* kind) noexcept nogil:
    return Kind is Russian or Kind is Turkish


cdef inline Bits all_squares(Kind* kind) noexcept nogil:
    if orthogonal(kind):
        return 0xFFFFFFFFFFFFFFFFULL
    return 0x3FF7FEFFDFFBFFULL if Kind is International else 0x7FBFDFEFFULL


cdef inline Bits crown_row(Kind* kind, Piece* piece) noexcept nogil:
    if Piece is White:
        return 0xFFULL if orthogonal(kind) else 0x1FULL if Kind is International else 0xFULL
    elif Piece is Black:
        return 0xFFULL << 56 if orthogonal(kind) else 0x1FULL << 49 if Kind is International else 0xFULL << 31
    else:
        return 0


cdef inline int offset(Kind* kind, int direction) noexcept nogil:
    cdef int distance
    if orthogonal(kind):
        distance = 8 if direction & 1 else 1
    else:
        distance = (5 if Kind is International else 4) + (direction & 1)
    return -distance if direction & 2 else distance


cdef inline Bits step(Kind* kind, Bits pieces, int direction) noexcept nogil:
    """Every piece moved one square. On a diagonal board the result may hold padding bits."""
    if orthogonal(kind) and direction == 0:
        pieces &= 0x7F7F7F7F7F7F7F7FULL
    if orthogonal(kind) and direction == 2:
        pieces &= 0xFEFEFEFEFEFEFEFEULL
    return pieces >> -offset(kind, direction) if direction & 2 else pieces << offset(kind, direction)


cdef inline bint may_step(Kind* kind, Piece* piece, int direction) noexcept nogil:
    if Piece is White:
        return direction != 1 if orthogonal(kind) else direction >= 2
    elif Piece is Black:
        return direction != 3 if orthogonal(kind) else direction < 2
    else:
        return True


cdef inline bint may_jump(Kind* kind, Piece* piece, int direction) noexcept nogil:
    return men_capture_backwards(kind) or may_step(kind, piece, direction)
