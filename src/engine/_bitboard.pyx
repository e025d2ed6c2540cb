"""Move generation and perft, specialised at compile time for each variant and colour."""
from libc.stdint cimport uint8_t, uint64_t

from engine._jumps cimport (
    Dangers,
    dangers_of,
    exposed,
    flying_marks_of,
    landings_of,
    marks_of,
    passing_squares,
    takeoffs,
)
from engine._platform cimport inlining  # no-cython-lint
from engine._platform.intrinsics cimport Bits, bit, count, highest, lowest
from engine._position cimport BLACK, MAX_MOVES, NO_MOVES, TOO_MANY_MOVES, WHITE, Move, Position, tired_king
from engine._traits cimport (
    American,
    Black,
    Brazilian,
    Breakthrough,
    Czech,
    Federation,
    Frisian,
    International,
    Italian,
    Killer,
    Kind,
    Piece,
    Pool,
    Russian,
    ShortKing,
    Side,
    Spanish,
    Turkish,
    White,
    all_squares,
    capture_rank,
    crown_row,
    jump_directions,
    may_jump,
    may_step,
    movers_of,
    offset,
    prey_of,
    step,
    traits,
    with_king_at,
)

cdef enum:
    GENERATORS = 13

# Filled once at import and constant from then on.
cdef Geometry geometries[3]
cdef Generator generators[GENERATORS]

cdef struct CaptureList:
    Move* moves
    int size
    int rank  # of each listed move
    int origin
    bint overflowed
    Bits kings  # of both sides, before the move
    int order  # of the chain in hand: see with_king_at


cdef inline Geometry* geometry(Kind* kind) noexcept nogil:
    return &geometries[2 if traits(kind).orthogonal else 1 if traits(kind).squares == 50 else 0]


cdef inline Bits empty_squares(Kind* kind, const Position* position) noexcept nogil:
    return all_squares(kind) ^ (position.own | position.foe)


cdef inline Bits open_ray(Kind* kind, int square, int direction, Bits empty) noexcept nogil:
    """The empty squares beyond `square`, up to the first piece."""
    cdef Bits ray = geometry(kind).rays[direction][square]
    cdef Bits blockers = ray & ~empty
    if not direction & 2:
        return ray & empty & (blockers ^ (blockers - 1))
    return ray & empty & (~<Bits>0 << highest(blockers | 1))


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
            if move.captured == captured and move.target == target and move.king == king:
                move.weight += 1
                return
    if found.size == MAX_MOVES:
        found.overflowed = True
        return
    found.moves[found.size] = Move(captured, found.origin, target, king, <uint8_t>found.size, 1)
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
    moves[0] = Move(victim, lowest(man), lowest(target), (target & crown_row(kind, side)) != 0, 0, 1)
    return True


cdef inline int list_captures(Kind* kind, Side* side, const Position* position, Move* moves) noexcept nogil:
    cdef Bits empty = empty_squares(kind, position)
    cdef Bits men = capturing_men(kind, side, position, empty), kings = capturing_kings(kind, position, empty)
    if not men | kings:
        return 0
    if not kings and list_lone_jump(kind, side, position, men, moves):
        return 1
    return list_chains(kind, side, position, men, kings, moves)


cdef inline Move* add_steps(
    Kind* kind, Move* moves, Bits movers, int direction, Bits empty, Bits crowned, const Dangers* dangers
) noexcept nogil:
    cdef Bits targets = step(kind, movers, direction) & empty
    cdef int target
    while targets:
        target = lowest(targets)
        targets &= targets - 1
        moves[0] = Move(
            0, target - offset(kind, direction), target, crowned >> target & 1, marks_of(dangers, direction, target), 1
        )
        moves += 1
    return moves


cdef inline Bits flying_targets(Kind* kind, int square, Bits empty) noexcept nogil:
    return (
        open_ray(kind, square, 0, empty) | open_ray(kind, square, 1, empty)
        | open_ray(kind, square, 2, empty) | open_ray(kind, square, 3, empty)
    )


cdef inline Bits under_flying_kings(Kind* kind, const Position* position) noexcept nogil:
    """The empty squares on which the other side's kings could take a piece."""
    cdef Bits kings = position.foe & position.kings, empty = empty_squares(kind, position), squares = 0
    cdef int direction
    while kings:
        for direction in range(4):
            squares |= exposed(kind, open_ray(kind, lowest(kings), direction, empty), empty, direction)
        kings &= kings - 1
    return squares


cdef inline Bits steppers(Kind* kind, const Position* position) noexcept nogil:
    return movers_of(kind, position) & ~(tired_king(position) if traits(kind).limits_king_steps else 0)


cdef inline int list_steps(
    Kind* kind, Side* side, const Position* position, Move* moves, const Dangers* dangers
) noexcept nogil:
    """Without `dangers` the steps have no marks."""
    cdef Bits targets, empty = empty_squares(kind, position)
    cdef Bits own = steppers(kind, position), kings = own & position.kings, men = own ^ kings
    cdef Move* end = moves
    cdef int direction, origin
    for direction in range(4):
        if may_step(kind, side, direction):
            end = add_steps(kind, end, men, direction, empty, crown_row(kind, side), dangers)
    if kings and not traits(kind).flying_kings:
        for direction in range(4):
            end = add_steps(kind, end, kings, direction, empty, ~<Bits>0, dangers)
    while kings and traits(kind).flying_kings:
        origin = lowest(kings)
        kings &= kings - 1
        targets = flying_targets(kind, origin, empty)
        while targets:
            end[0] = Move(0, origin, lowest(targets), 1, flying_marks_of(dangers, lowest(targets)), 1)
            end += 1
            targets &= targets - 1
    return end - moves


cdef inline int number_of_steps(Kind* kind, Side* side, const Position* position) noexcept nogil:
    cdef Bits empty = empty_squares(kind, position), own = steppers(kind, position)
    cdef Bits kings = own & position.kings, movers
    cdef int direction, total = 0
    for direction in range(4):
        movers = own ^ kings if may_step(kind, side, direction) else 0
        if not traits(kind).flying_kings:
            movers |= kings
        total += count(step(kind, movers, direction) & empty)
    while kings and traits(kind).flying_kings:
        total += count(flying_targets(kind, lowest(kings), empty))
        kings &= kings - 1
    return total


cdef inline int none_if_stuck(Kind* kind, Side* side, const Position* position) noexcept nogil:
    cdef Bits own = steppers(kind, position), targets = 0
    cdef int direction
    for direction in range(4):
        if may_step(kind, side, direction):
            targets |= step(kind, own, direction)
    return 0 if targets & empty_squares(kind, position) or number_of_steps(kind, side, position) else NO_MOVES


include "_leaves.pxi"


# The entry points read their position through the tag's pointer, so every variant's have the same machine signature.
cdef uint64_t perft(Kind* kind, int depth, Move* moves, PerftState* state) noexcept nogil:
    if depth == 0:
        return 1
    if kind.position.side == WHITE:
        return perft_after(kind, <Black*>NULL, &kind.position, depth, moves, state)
    return perft_after(kind, <White*>NULL, &kind.position, depth, moves, state)


cdef int captures(Kind* kind, Move* moves) noexcept nogil:
    if kind.position.side == WHITE:
        return list_captures(kind, <White*>NULL, &kind.position, moves)
    return list_captures(kind, <Black*>NULL, &kind.position, moves)


cdef int captures_or_none(Kind* kind, Move* moves) noexcept nogil:
    cdef const Position* position = &kind.position
    if position.side == WHITE:
        return list_captures(kind, <White*>NULL, position, moves) or none_if_stuck(kind, <White*>NULL, position)
    return list_captures(kind, <Black*>NULL, position, moves) or none_if_stuck(kind, <Black*>NULL, position)


cdef int steps(Kind* kind, Move* moves) noexcept nogil:
    if kind.position.side == WHITE:
        return list_steps(kind, <White*>NULL, &kind.position, moves, NULL)
    return list_steps(kind, <Black*>NULL, &kind.position, moves, NULL)


cdef int marked_steps(Kind* kind, Move* moves) noexcept nogil:
    cdef Bits unsafe = under_flying_kings(kind, &kind.position) if traits(kind).flying_kings else 0
    cdef Dangers dangers
    if kind.position.side == WHITE:
        dangers = dangers_of(kind, <Black*>NULL, &kind.position, unsafe)
        return list_steps(kind, <White*>NULL, &kind.position, moves, &dangers)
    dangers = dangers_of(kind, <White*>NULL, &kind.position, unsafe)
    return list_steps(kind, <Black*>NULL, &kind.position, moves, &dangers)


cdef int count_steps(Kind* kind) noexcept nogil:
    if kind.position.side == WHITE:
        return number_of_steps(kind, <White*>NULL, &kind.position)
    return number_of_steps(kind, <Black*>NULL, &kind.position)


cdef bint can_capture(Kind* kind) noexcept nogil:
    cdef Bits empty = empty_squares(kind, &kind.position), men
    if kind.position.side == WHITE:
        men = capturing_men(kind, <White*>NULL, &kind.position, empty)
    else:
        men = capturing_men(kind, <Black*>NULL, &kind.position, empty)
    return men != 0 or capturing_kings(kind, &kind.position, empty) != 0


cdef void describe(Kind* kind, Generator* generator) noexcept:
    cdef Geometry* board = geometry(kind)
    cdef int direction, square
    cdef Bits reached
    board.squares = all_squares(kind)
    board.crown_row[<int>WHITE] = crown_row(kind, <White*>NULL)
    board.crown_row[<int>BLACK] = crown_row(kind, <Black*>NULL)
    for direction in range(jump_directions(kind)):
        board.offsets[direction] = offset(kind, direction)
        for square in range(64):
            reached = bit(square) & board.squares
            while reached:
                reached = step(kind, reached, direction) & board.squares
                board.rays[direction][square] |= reached
            if direction < 4:
                reached = step(kind, bit(square), direction) & board.squares
                board.surroundings[square] |= reached | step(kind, reached, direction)
    generator.geometry = board
    generator.captures = <ListMoves>captures[Kind]
    generator.captures_or_none = <ListMoves>captures_or_none[Kind]
    generator.steps = <ListMoves>steps[Kind]
    generator.marked_steps = <ListMoves>marked_steps[Kind]
    generator.count_steps = <CountMoves>count_steps[Kind]
    generator.can_capture = <TestPosition>can_capture[Kind]
    generator.perft = <CountLeaves>perft[Kind]
    generator.traits = traits(kind)


describe(<American*>NULL, &generators[0])
describe(<International*>NULL, &generators[1])
describe(<Brazilian*>NULL, &generators[2])
describe(<Russian*>NULL, &generators[3])
describe(<Turkish*>NULL, &generators[4])
describe(<Federation*>NULL, &generators[5])
describe(<Italian*>NULL, &generators[6])
describe(<Spanish*>NULL, &generators[7])
describe(<Czech*>NULL, &generators[8])
describe(<Pool*>NULL, &generators[9])
describe(<Killer*>NULL, &generators[10])
describe(<Breakthrough*>NULL, &generators[11])
describe(<Frisian*>NULL, &generators[12])


cdef const Generator* generator_for(object variant) except NULL:
    """The generator whose traits are the variant's."""
    for index in range(GENERATORS):
        if <object>generators[index].traits == variant.move_rules:
            return &generators[index]
    raise ValueError(f"no move generator is compiled for the rules of {variant.name}")
