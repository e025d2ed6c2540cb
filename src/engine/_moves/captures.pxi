# Finds and lists captures. _bitboard.pyx includes it, so that it is compiled for each variant.
from libc.stdint cimport uint8_t

from engine._moves.jumps cimport landings_of, passing_squares, takeoffs
from engine._moves.position cimport MAX_MOVES, TOO_MANY_MOVES, ends_as_king
from engine._moves.traits cimport Piece, ShortKing, capture_rank, may_jump, prey_of, with_king_at

cdef struct CaptureList:
    Move* moves
    int size
    int rank  # of each listed move
    int origin
    bint overflowed
    Bits kings  # of both sides, before the move
    int order  # of the chain in hand: see with_king_at


cdef inline int flying_directions(Kind* kind, int square, Bits foes, Bits empty) noexcept nogil:
    """One bit for each direction in which a flying king on `square` has a capture."""
    cdef int direction, directions = 0
    cdef Bits blockers, victims
    for direction in range(jump_directions(kind)):
        blockers = geometry(kind).rays[direction][square] & ~empty
        victims = blockers & exposed(kind, foes, empty, direction)
        if not direction & 2:
            directions |= <int>((blockers & (0 - blockers) & victims) != 0) << direction
        else:  # The nearest blocker is the highest, so whichever set holds it is the greater.
            directions |= <int>(victims > (blockers ^ victims)) << direction
    return directions


cdef inline Bits capturing_kings(Kind* kind, const Position* position, Bits empty) noexcept nogil:
    cdef Bits kings = movers_of(kind, position) & position.kings, capturing = 0
    if not traits(kind).flying_kings:
        return kings & takeoffs(kind, <ShortKing*>NULL, position.foe, empty)
    while kings:
        if flying_directions(kind, lowest(kings), position.foe, empty):
            capturing |= kings & (0 - kings)
        kings &= kings - 1
    return capturing


cdef inline Bits capturing_men(Kind* kind, Side* side, const Position* position, Bits empty) noexcept nogil:
    return movers_of(kind, position) & ~position.kings & takeoffs(kind, side, prey_of(kind, side, position), empty)


cdef inline void add_capture(Kind* kind, CaptureList* found, int target, Bits captured, bint king) noexcept nogil:
    """Keeps the captures of the highest rank, and merges equal routes."""
    cdef int index, rank = capture_rank(kind, captured, found.kings, found.kings >> found.origin & 1, found.order)
    cdef bint turns_squarely = traits(kind).orthogonal or traits(kind).captures_orthogonally
    cdef Move* move
    if rank < found.rank:
        return
    if rank > found.rank:
        found.rank, found.size, found.overflowed = rank, 0, False
    if count(captured) >= (2 if turns_squarely else 3):  # With fewer, a result has only one route.
        for index in range(found.size - 1, -1, -1):
            move = &found.moves[index]
            if move.origin != found.origin:
                break
            if move.captured == captured and move.target == target and ends_as_king(move) == king:
                move.weight += 1
                return
    if found.size == MAX_MOVES:
        found.overflowed = True
        return
    found.moves[found.size] = Move(captured, found.origin, target, KING * king, <uint8_t>found.size, 1)
    found.size += 1


cdef void flying_jumps(
    Kind* kind, CaptureList* found, int square, int directions, Bits foes, Bits empty, Bits captured
) noexcept nogil:
    """Follows every chain that a flying king starts in one of `directions`."""
    cdef int direction, victim, landing, onward
    cdef Bits blockers, landings, remaining, vacant
    cdef bint goes_on
    while directions:
        direction = lowest(directions)
        directions &= directions - 1
        blockers = geometry(kind).rays[direction][square] & ~empty
        victim = highest(blockers) if direction & 2 else lowest(blockers)
        landings = remaining = open_ray(kind, victim, direction, empty)
        vacant = empty | bit(victim) if traits(kind).removes_at_once else empty
        goes_on = False
        while remaining:
            landing = lowest(remaining)
            remaining &= remaining - 1
            onward = flying_directions(kind, landing, foes ^ bit(victim), vacant) & ~(1 << (direction ^ 2))
            # Published route counts take a straight run as one route on the diagonal boards, but not in dama.
            if not traits(kind).orthogonal and landing != victim + geometry(kind).offsets[direction]:
                onward &= ~(1 << direction)
            if onward:
                goes_on = True
                flying_jumps(kind, found, landing, onward, foes ^ bit(victim), vacant, captured | bit(victim))
        if traits(kind).stops_behind_king and found.kings & bit(victim):
            landings = bit(victim + geometry(kind).offsets[direction])
        while landings and not goes_on:
            add_capture(kind, found, lowest(landings), captured | bit(victim), True)
            landings &= landings - 1


cdef inline void short_jump(
    Kind* kind, Piece* piece, CaptureList* found, Bits at, int direction, Bits foes, Bits empty, Bits captured
) noexcept nogil:
    cdef Bits victim = step(kind, at, direction) & foes
    cdef Bits landing = step(kind, victim, direction) & empty
    cdef int onward
    if not may_jump(kind, piece, direction) or not landing:
        return
    if traits(kind).takes_kings_soonest:  # Earlier chains have left their later victims in it.
        found.order &= ~0xFFFF >> count(captured)
        if victim & found.kings:
            found.order = with_king_at(found.order, count(captured))
    foes ^= victim
    captured |= victim
    if traits(kind).removes_at_once:
        empty |= victim
    if traits(kind).crowns_in_passing and landing & passing_squares(kind, piece, foes):
        onward = flying_directions(kind, lowest(landing), foes, empty) & ~(1 << (direction ^ 2))
        if onward:
            flying_jumps(kind, found, lowest(landing), onward, foes, empty, captured)
            return
    elif landing & takeoffs(kind, piece, foes, empty):
        short_jumps(kind, piece, found, landing, foes, empty, captured)
        return
    add_capture(kind, found, lowest(landing), captured, Piece is ShortKing or (landing & crown_row(kind, piece)) != 0)


cdef void short_jumps(
    Kind* kind, Piece* piece, CaptureList* found, Bits at, Bits foes, Bits empty, Bits captured
) noexcept nogil:
    """Follows every chain of a man or a short king that stands on `at`."""
    short_jump(kind, piece, found, at, 0, foes, empty, captured)
    short_jump(kind, piece, found, at, 1, foes, empty, captured)
    short_jump(kind, piece, found, at, 2, foes, empty, captured)
    short_jump(kind, piece, found, at, 3, foes, empty, captured)
    if traits(kind).captures_orthogonally:
        short_jump(kind, piece, found, at, 4, foes, empty, captured)
        short_jump(kind, piece, found, at, 5, foes, empty, captured)
        short_jump(kind, piece, found, at, 6, foes, empty, captured)
        short_jump(kind, piece, found, at, 7, foes, empty, captured)


cdef int list_chains(
    Kind* kind, Side* side, const Position* position, Bits men, Bits kings, Move* moves
) noexcept nogil:
    cdef CaptureList found = CaptureList(moves, 0, 0, 0, False, position.kings, 0)
    cdef Bits origin, foes = position.foe, empty = empty_squares(kind, position)
    while men:
        found.origin = lowest(men)
        origin = bit(found.origin)
        men ^= origin
        short_jumps(kind, side, &found, origin, prey_of(kind, side, position), empty | origin, 0)
    while kings:
        found.origin = lowest(kings)
        origin = bit(found.origin)
        kings ^= origin
        if traits(kind).flying_kings:
            flying_jumps(
                kind, &found, found.origin, flying_directions(kind, found.origin, foes, empty), foes, empty | origin, 0
            )
        else:
            short_jumps(kind, <ShortKing*>NULL, &found, origin, foes, empty | origin, 0)
    return TOO_MANY_MOVES if found.overflowed else found.size


cdef inline bint list_lone_jump(Kind* kind, Side* side, const Position* position, Bits man, Move* moves) noexcept nogil:
    """Most captures are one man taking one piece, which needs no search for chains. False if this is not such."""
    cdef Bits empty = empty_squares(kind, position), foes = prey_of(kind, side, position)
    cdef Bits landing, target = 0, victim = 0, barred = takeoffs(kind, side, foes, empty)
    cdef int direction
    for direction in range(jump_directions(kind)):
        landing = landings_of(kind, side, man, direction, foes, empty)
        target |= landing
        victim |= step(kind, landing, direction ^ 2)
    if traits(kind).crowns_in_passing:
        barred |= passing_squares(kind, side, foes)
    if man & (man - 1) | target & (target - 1 | barred):
        return False
    moves[0] = Move(victim, lowest(man), lowest(target), KING * ((target & crown_row(kind, side)) != 0), 0, 1)
    return True


cdef inline int list_captures(Kind* kind, Side* side, const Position* position, Move* moves) noexcept nogil:
    cdef Bits empty = empty_squares(kind, position)
    cdef Bits men = capturing_men(kind, side, position, empty), kings = capturing_kings(kind, position, empty)
    if not men | kings:
        return 0
    if not kings and list_lone_jump(kind, side, position, men, moves):
        return 1
    return list_chains(kind, side, position, men, kings, moves)
