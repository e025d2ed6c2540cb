"""Move generation and perft, specialised at compile time for each variant and colour."""
from libc.stdint cimport uint64_t

from engine._moves.jumps cimport Dangers, dangers_of, exposed, flags_of, flying_flags_of
from engine._moves.position cimport BLACK, KING, NO_MOVES, WHITE, Move, Position, tired_king
from engine._moves.traits cimport (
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
    Pool,
    Russian,
    Side,
    Spanish,
    Turkish,
    White,
    all_squares,
    crown_row,
    jump_directions,
    may_step,
    movers_of,
    offset,
    step,
    traits,
)
from engine._platform cimport inlining  # no-cython-lint
from engine._platform.intrinsics cimport Bits, bit, count, highest, lowest

cdef enum:
    GENERATORS = 13

# Filled once at import and constant from then on.
cdef Geometry geometries[3]
cdef Generator generators[GENERATORS]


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


include "_moves/captures.pxi"


cdef inline Move* add_steps(
    Kind* kind, Move* moves, Bits movers, int direction, Bits empty, Bits crowned, const Dangers* dangers
) noexcept nogil:
    cdef Bits targets = step(kind, movers, direction) & empty
    cdef int target, flags
    while targets:
        target = lowest(targets)
        targets &= targets - 1
        flags = KING * (crowned >> target & 1) | flags_of(dangers, direction, target)
        moves[0] = Move(0, target - offset(kind, direction), target, flags, 0, 1)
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
    """Without `dangers` the steps have no flag but KING."""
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
            end[0] = Move(0, origin, lowest(targets), KING | flying_flags_of(dangers, lowest(targets)), 0, 1)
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


include "_moves/perft/leaves.pxi"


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


cdef int flagged_steps(Kind* kind, Move* moves) noexcept nogil:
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
    generator.flagged_steps = <ListMoves>flagged_steps[Kind]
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
