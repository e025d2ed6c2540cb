# Tag types that specialise the move generator at compile time. Only a tag pointer's type matters here, and the C
# compiler folds each function below to a constant or a shift.
from engine._platform.intrinsics cimport Bits, count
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


cdef struct Traits:  # variants.MOVE_RULES
    int squares
    bint orthogonal
    bint flying_kings
    bint men_capture_backwards
    bint majority_capture
    bint removes_at_once
    bint crowns_in_passing


cdef inline Traits traits(Kind* kind) noexcept nogil:
    """The one place that tells the tags apart. A variant is played by the tag whose traits equal its move rules."""
    if Kind is American:
        return Traits(32, False, False, False, False, False, False)
    elif Kind is International:
        return Traits(50, False, True, True, True, False, False)
    elif Kind is Brazilian:
        return Traits(32, False, True, True, True, False, False)
    elif Kind is Russian:
        return Traits(32, False, True, True, False, False, True)
    elif Kind is Turkish:
        return Traits(64, True, True, False, True, True, True)
    elif Kind is Federation:
        return Traits(64, True, True, False, True, True, False)


cdef inline int capture_rank(Kind* kind, Bits captured) noexcept nogil:
    """Only the captures of the highest rank are legal."""
    return count(captured) if traits(kind).majority_capture else 0


cdef inline Bits all_squares(Kind* kind) noexcept nogil:
    if traits(kind).orthogonal:
        return 0xFFFFFFFFFFFFFFFFULL
    return 0x3FF7FEFFDFFBFFULL if traits(kind).squares == 50 else 0x7FBFDFEFFULL


cdef inline Bits crown_row(Kind* kind, Piece* piece) noexcept nogil:
    if Piece is White:
        return 0xFFULL if traits(kind).orthogonal else 0x1FULL if traits(kind).squares == 50 else 0xFULL
    elif Piece is Black:
        if traits(kind).orthogonal:
            return 0xFFULL << 56
        return 0x1FULL << 49 if traits(kind).squares == 50 else 0xFULL << 31
    else:
        return 0


cdef inline int offset(Kind* kind, int direction) noexcept nogil:
    cdef int distance
    if traits(kind).orthogonal:
        distance = 8 if direction & 1 else 1
    else:
        distance = (5 if traits(kind).squares == 50 else 4) + (direction & 1)
    return -distance if direction & 2 else distance


cdef inline Bits step(Kind* kind, Bits pieces, int direction) noexcept nogil:
    """Every piece moved one square. On a diagonal board the result may hold padding bits."""
    if traits(kind).orthogonal and direction == 0:
        pieces &= 0x7F7F7F7F7F7F7F7FULL
    if traits(kind).orthogonal and direction == 2:
        pieces &= 0xFEFEFEFEFEFEFEFEULL
    return pieces >> -offset(kind, direction) if direction & 2 else pieces << offset(kind, direction)


cdef inline bint may_step(Kind* kind, Piece* piece, int direction) noexcept nogil:
    if Piece is White:
        return direction != 1 if traits(kind).orthogonal else direction >= 2
    elif Piece is Black:
        return direction != 3 if traits(kind).orthogonal else direction < 2
    else:
        return True


cdef inline bint may_jump(Kind* kind, Piece* piece, int direction) noexcept nogil:
    return traits(kind).men_capture_backwards or may_step(kind, piece, direction)
