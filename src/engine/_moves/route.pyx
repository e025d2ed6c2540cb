"""Finds the routes of a capture, for reading and writing move text."""
from engine._moves.position cimport WHITE, ends_as_king
from engine._moves.traits cimport with_king_at
from engine._platform.intrinsics cimport Bits, bit

cdef struct Walk:
    const Generator* generator
    const Move* move
    const Route* given
    Fit fit
    int side
    Route* route
    Bits kings
    int best_order  # of the victims: see with_king_at
    bint surveying  # every route, to find that order


cdef bint may_jump(const Walk* walk, int direction, bint king) noexcept nogil:
    if king or walk.generator.traits.men_capture_backwards:
        return True
    if walk.generator.traits.orthogonal:
        return direction != (1 if walk.side == WHITE else 3)
    return (direction >= 2) == (walk.side == WHITE)


cdef bint walk_on(
    Walk* walk, int matched, Bits victims, Bits empty, bint king, int arrived_by, int order
) noexcept nogil:
    """Extends the route to take all `victims`, nearest landing first. It has met `matched` of the given squares."""
    cdef const Generator* generator = walk.generator
    cdef Route* route = walk.route
    cdef int square = route.squares[route.length - 1], direction, victim, landing, offset, next_order
    cdef Bits ray, vacant, crown_row = generator.geometry.crown_row[walk.side]
    cdef bint flies = king and generator.traits.flying_kings, wanted, crowned, takes_king
    if not victims:
        king = king or bit(square) & crown_row != 0
        if square != walk.move.target or king != ends_as_king(walk.move) or matched != walk.given.length:
            return False
        if walk.surveying:
            walk.best_order = max(walk.best_order, order)
        return not walk.surveying and order == walk.best_order
    for direction in range(8 if generator.traits.captures_orthogonally else 4):
        if direction ^ 2 == arrived_by or not may_jump(walk, direction, king):
            continue
        ray = generator.geometry.rays[direction][square]
        offset = generator.geometry.offsets[direction]
        victim = square + offset
        while flies and is_in(ray & empty, victim):
            victim += offset
        if not is_in(ray & victims, victim):
            continue
        vacant = empty | bit(victim) if generator.traits.removes_at_once else empty
        landing, takes_king, next_order = victim + offset, walk.kings & bit(victim) != 0, order
        if takes_king and generator.traits.takes_kings_soonest:
            next_order = with_king_at(order, route.length - 1)
        while is_in(ray & empty, landing):
            wanted = matched < walk.given.length and landing == walk.given.squares[matched]
            if wanted or walk.fit == OUTLINE or (walk.fit == START and matched == walk.given.length):
                crowned = king or (generator.traits.crowns_in_passing and bit(landing) & crown_row != 0)
                route.squares[route.length] = landing
                route.length += 1
                if walk_on(walk, matched + wanted, victims ^ bit(victim), vacant, crowned, direction, next_order):
                    return True
                route.length -= 1
            if not flies or (generator.traits.stops_behind_king and takes_king and victims == bit(victim)):
                break
            landing += offset
    return False


cdef inline bint is_in(Bits squares, int square) noexcept nogil:
    return 0 <= square < 64 and squares & bit(square) != 0


cdef bint find_route(
    const Generator* generator, const Position* position, const Move* move, const Route* given, Fit fit, Route* route
) noexcept nogil:
    cdef Walk walk = Walk(generator, move, given, fit, position.side, route, position.kings, 0, False)
    cdef bint king = position.kings & bit(move.origin) != 0
    cdef Route origin
    cdef Bits empty = generator.geometry.squares ^ (position.own | position.foe) ^ bit(move.origin)
    if given.squares[0] != move.origin:
        return False
    route.squares[0] = move.origin
    route.length = 1
    if move.captured & position.kings and generator.traits.takes_kings_soonest:
        origin.length, walk.given, walk.fit, walk.surveying = 1, &origin, START, True
        walk_on(&walk, 1, move.captured, empty, king, -1, 0)
        walk.given, walk.fit, walk.surveying = given, fit, False
    if move.captured:
        return walk_on(&walk, 1, move.captured, empty, king, -1, 0)
    route.squares[1] = move.target
    route.length = 2
    if given.length == 1:
        return fit != WHOLE
    return given.length == 2 and given.squares[1] == move.target
