# Tag types that specialise the move generator at compile time. Only a tag pointer's type matters here, and the C
# compiler folds each function below to a constant or a shift. Cimporting this adds seconds to a build.
from engine._moves.position cimport Position, Traits
from engine._platform.intrinsics cimport Bits, count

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
cdef struct Italian:
    Position position
cdef struct Spanish:
    Position position
cdef struct Czech:
    Position position
cdef struct Pool:
    Position position
cdef struct Killer:
    Position position
cdef struct Breakthrough:
    Position position
cdef struct Frisian:
    Position position

ctypedef fused Kind:
    American
    International
    Brazilian
    Russian
    Turkish
    Federation
    Italian
    Spanish
    Czech
    Pool
    Killer
    Breakthrough
    Frisian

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


cdef inline Traits traits(Kind* kind) noexcept nogil:
    """The one place that tells the tags apart. A variant is played by the tag whose traits equal its move rules."""
    cdef bint dama = Kind is Turkish or Kind is Federation
    cdef bint large = Kind is International or Kind is Killer or Kind is Breakthrough or Kind is Frisian
    return Traits(
        squares=64 if dama else 50 if large else 32,
        orthogonal=dama,
        flying_kings=not (Kind is American or Kind is Italian),
        men_capture_backwards=large or Kind is Brazilian or Kind is Russian or Kind is Pool,
        majority_capture=not (Kind is American or Kind is Russian or Kind is Czech or Kind is Pool),
        removes_at_once=dama,
        crowns_in_passing=Kind is Russian or Kind is Turkish,
        men_spare_kings=Kind is Italian,
        captures_orthogonally=Kind is Frisian,
        weighs_kings=Kind is Frisian,
        king_takes_first=Kind is Italian or Kind is Czech or Kind is Frisian,
        takes_most_kings=Kind is Italian or Kind is Spanish,
        takes_kings_soonest=Kind is Italian,
        stops_behind_king=Kind is Killer,
        limits_king_steps=Kind is Frisian,
        crowning_wins=Kind is Breakthrough,
    )


cdef inline int with_king_at(int order, int place) noexcept nogil:
    """Adds a king to the order of a chain's victims, which is the higher the sooner it has kings."""
    return order | 0x8000 >> place


cdef inline int capture_rank(Kind* kind, Bits captured, Bits kings, bint by_king, int order) noexcept nogil:
    """Only the captures of the highest rank are legal."""
    cdef int rank = count(captured) if traits(kind).majority_capture else 0
    if traits(kind).weighs_kings:
        rank = 100 * rank + 99 * count(captured & kings)
    if traits(kind).king_takes_first:
        rank = 2 * rank + by_king
    if traits(kind).takes_most_kings:
        rank = 32 * rank + count(captured & kings)
    return rank << 16 | order if traits(kind).takes_kings_soonest else rank


cdef inline int jump_directions(Kind* kind) noexcept nogil:
    return 8 if traits(kind).captures_orthogonally else 4


cdef inline Bits prey_of(Kind* kind, Piece* piece, const Position* position) noexcept nogil:
    """The foes that such a piece may take."""
    return position.foe & ~position.kings if traits(kind).men_spare_kings and Piece is not ShortKing else position.foe


cdef inline Bits movers_of(Kind* kind, const Position* position) noexcept nogil:
    """Nothing moves once a crowning has ended the game."""
    return 0 if traits(kind).crowning_wins and position.kings else position.own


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
    elif traits(kind).captures_orthogonally and direction & 4:
        distance = 11 if direction & 1 else 1
    else:
        distance = (5 if traits(kind).squares == 50 else 4) + (direction & 1)
    return -distance if direction & 2 else distance


cdef inline Bits step(Kind* kind, Bits pieces, int direction) noexcept nogil:
    """Every piece moved one square. On a diagonal board the result may hold padding bits."""
    if traits(kind).orthogonal and direction == 0:
        pieces &= 0x7F7F7F7F7F7F7F7FULL
    if traits(kind).orthogonal and direction == 2:
        pieces &= 0xFEFEFEFEFEFEFEFEULL
    if traits(kind).captures_orthogonally and direction == 4:
        pieces &= ~0x1002004008010ULL  # Every other row ends with no padding bit.
    if traits(kind).captures_orthogonally and direction == 6:
        pieces &= ~0x2004008010020ULL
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
