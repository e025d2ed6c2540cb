"""Perft of many positions at a time, in vector registers and without a branch that depends on a position.

It knows only the steps and single jumps of men, and at the last ply their double jumps. Any other position goes to the
generator. It is compiled once for each instruction set.
"""
from libc.stdint cimport uint64_t

from engine._bitboard cimport Generator, legal_moves
from engine._moves.jumps cimport exposed, landings_of, passing_squares, takeoffs
from engine._moves.perft.walk cimport CHUNK, ROOM, Level, Walk
from engine._moves.position cimport BLACK, MAX_MOVES, TOO_MANY_MOVES, WHITE, Move, Position, play
from engine._moves.traits cimport (
    American,
    Black,
    Brazilian,
    International,
    Side,
    Turkish,
    White,
    all_squares,
    crown_row,
    may_jump,
    may_step,
    step,
)
from engine._platform cimport inlining  # no-cython-lint
from engine._platform.intrinsics cimport Bits, bit, count, load, lowest, require

ctypedef fused Men:  # Between them, these have every way in which men step and jump on four lines.
    American
    Brazilian
    International
    Turkish

cdef struct Tally:  # a small number for each square, a binary digit to a word
    Bits ones
    Bits twos
    Bits fours


cdef inline Bits all_if(bint condition) noexcept nogil:
    return 0 - <Bits>condition


cdef inline Bits find_targets(Men* kind, Side* side, Bits own, Bits foe, Bits empty, Bits* targets) noexcept nogil:
    """Of the first jumps, or else of the steps, by direction. Returns those of the jumps."""
    cdef Bits landings = 0
    cdef int direction
    for direction in range(4):
        targets[direction] = landings_of(kind, side, own, direction, foe, empty)
        landings |= targets[direction]
    for direction in range(4):
        if may_step(kind, side, direction):
            targets[direction] |= step(kind, own, direction) & empty & all_if(landings == 0)
    return landings


cdef inline void survey(
    Men* kind, Side* side, const Bits* own, const Bits* foe, size_t total, Level* level
) noexcept nogil:
    """Finds the targets, or none if a jump may go on or a man may be crowned."""
    cdef Bits targets[4]
    cdef Bits empty, unusual
    cdef size_t index
    cdef int direction
    for index in range(total):
        empty = all_squares(kind) ^ (own[index] | foe[index])
        unusual = find_targets(kind, side, own[index], foe[index], empty, targets)
        unusual &= takeoffs(kind, side, foe[index], empty)
        unusual |= (targets[0] | targets[1] | targets[2] | targets[3]) & crown_row(kind, side)
        for direction in range(4):
            level.targets[direction][index] = targets[direction] & all_if(unusual == 0)


cdef inline Tally tally(const Bits* sets) noexcept nogil:
    """How many of four sets hold each square."""
    cdef Bits first = sets[0] ^ sets[1], second = sets[2] ^ sets[3]
    cdef Bits both_first = sets[0] & sets[1], both_second = sets[2] & sets[3]
    return Tally(first ^ second, both_first ^ both_second ^ (first & second), both_first & both_second)


cdef inline Tally count_routes(Men* kind, Side* side, Bits own, Bits foe, Bits majority, Bits passing) noexcept nogil:
    """The moves through each first target are the ways in times the ways on. `fours` marks what is not counted."""
    cdef Bits targets[4]
    cdef Bits exits[4]
    cdef Bits empty = all_squares(kind) ^ (own | foe), goes_on = 0, second, unusual
    cdef Bits landings = find_targets(kind, side, own, foe, empty, targets)
    cdef Tally ways_in = tally(targets), ways_on
    cdef int direction
    for direction in range(4):
        exits[direction] = step(kind, exposed(kind, foe, empty, direction), direction ^ 2)
        exits[direction] &= all_if(may_jump(kind, side, direction))
    unusual = ways_in.fours | landings & passing
    for direction in range(4):
        targets[direction] = landings & exits[direction]
        goes_on |= targets[direction]
        second = step(kind, step(kind, targets[direction], direction), direction)
        unusual |= second & (exits[direction] | exits[direction ^ 1] | exits[direction ^ 3] | passing)
    ways_on = tally(targets)
    ways_on.ones |= ~(goes_on | majority & all_if(goes_on != 0))  # A move that ends there counts once.
    return Tally(
        ways_in.ones & ways_on.ones,
        ways_in.twos & ways_on.ones | ways_in.ones & ways_on.twos,
        ways_in.twos & ways_on.twos | unusual,
    )


cdef inline Bits play_towards(
    Men* kind, int direction, const Bits* own, const Bits* foe, size_t total, Level* level, size_t* played
) noexcept nogil:
    """Plays one target of each position in turn, since a loop over a position's targets would end unpredictably.

    Returns the positions that had any.
    """
    cdef Bits* targets = level.targets[direction]
    cdef Bits movers = 0, waiting, turn, target, behind, victim
    cdef size_t parent, end = played[0]
    for parent in range(total):
        movers |= <Bits>(targets[parent] != 0) << parent
    waiting = movers
    while waiting:
        turn = waiting
        while turn:
            require(end < ROOM)
            parent = lowest(turn)
            turn &= turn - 1
            target = targets[parent] & (0 - targets[parent])
            targets[parent] ^= target
            waiting ^= <Bits>(targets[parent] == 0) << parent
            behind = step(kind, target, direction ^ 2)
            victim = behind & foe[parent]
            level.own[end], level.foe[end] = (
                foe[parent] ^ victim, own[parent] ^ target ^ behind ^ victim ^ step(kind, victim, direction ^ 2)
            )
            end += 1
    played[0] = end
    return movers


cdef uint64_t play_by_generator(Walk* walk, const Position* position, int depth, size_t* played) noexcept nogil:
    """Adds the positions that follow to those `played`, or else counts their leaves at once."""
    cdef Level* level = &walk.levels[depth]
    cdef const Move* moves = walk.moves
    cdef int index, total = legal_moves(walk.generator, position, walk.moves)
    cdef uint64_t weight, leaves = 0
    cdef Position after
    walk.state.overflowed |= total == TOO_MANY_MOVES
    for index in range(total):
        play(position, &moves[index], &after)
        weight = moves[index].weight if walk.state.routes else 1
        if after.kings or weight > 1 or played[0] == ROOM:
            leaves += weight * walk.generator.perft(&after, depth - 1, walk.moves + MAX_MOVES, walk.state)
        else:
            level.own[played[0]], level.foe[played[0]] = after.own, after.foe
            played[0] += 1
    return leaves


cdef inline uint64_t count_last_ply(
    Men* kind, Side* side, Walk* walk, const Bits* own, const Bits* foe, size_t total
) noexcept nogil:
    cdef Level* level = &walk.levels[1]
    cdef Bits left = 0, majority = all_if(walk.generator.traits.majority_capture)
    cdef Bits passing, crowns_in_passing = all_if(walk.generator.traits.crowns_in_passing)
    cdef Position position
    cdef Tally routes
    cdef uint64_t moves, leaves = 0
    cdef size_t index
    for index in range(total):
        passing = passing_squares(kind, side, foe[index]) & crowns_in_passing
        routes = count_routes(kind, side, own[index], foe[index], majority, passing)
        level.targets[0][index] = routes.ones & all_if(routes.fours == 0)
        level.targets[1][index] = routes.twos & all_if(routes.fours == 0)
    for index in range(total):
        moves = count(level.targets[0][index]) + 2 * count(level.targets[1][index])
        leaves += moves
        left |= <Bits>(moves == 0) << index
    while left:
        position = Position(own[lowest(left)], foe[lowest(left)], 0, WHITE if Side is White else BLACK, 0)
        leaves += walk.generator.perft(&position, 1, walk.moves, walk.state)
        left &= left - 1
    return leaves


cdef inline uint64_t count_earlier_ply(
    Men* kind, Side* side, Walk* walk, const Bits* own, const Bits* foe, size_t total, int depth
) noexcept nogil:
    cdef Level* level = &walk.levels[depth]
    cdef Position position
    cdef uint64_t leaves = 0
    cdef size_t played = 0
    cdef Bits left = 2 * bit(total - 1) - 1
    survey(kind, side, own, foe, total, level)
    if may_jump(kind, side, 0):
        left &= ~play_towards(kind, 0, own, foe, total, level, &played)
    if may_jump(kind, side, 1):
        left &= ~play_towards(kind, 1, own, foe, total, level, &played)
    if may_jump(kind, side, 2):
        left &= ~play_towards(kind, 2, own, foe, total, level, &played)
    if may_jump(kind, side, 3):
        left &= ~play_towards(kind, 3, own, foe, total, level, &played)
    while left:
        position = Position(own[lowest(left)], foe[lowest(left)], 0, WHITE if Side is White else BLACK, 0)
        leaves += play_by_generator(walk, &position, depth, &played)
        left &= left - 1
    if Side is White:
        return leaves + count_all(kind, <Black*>NULL, walk, level.own, level.foe, played, depth - 1)
    else:
        return leaves + count_all(kind, <White*>NULL, walk, level.own, level.foe, played, depth - 1)


cdef uint64_t count_all(
    Men* kind, Side* side, Walk* walk, const Bits* own, const Bits* foe, size_t total, int depth
) noexcept nogil:
    cdef uint64_t leaves = 0
    cdef size_t size
    while total and not load(walk.state.stop):
        size = min(total, <size_t>CHUNK)
        if depth == 1:
            leaves += count_last_ply(kind, side, walk, own, foe, size)
        else:
            leaves += count_earlier_ply(kind, side, walk, own, foe, size, depth)
        own, foe, total = own + size, foe + size, total - size
    return leaves


cdef inline uint64_t count_from(Men* kind, Walk* walk, const Position* position, int depth) noexcept nogil:
    if position.side == WHITE:
        return count_all(kind, <White*>NULL, walk, &position.own, &position.foe, 1, depth)
    return count_all(kind, <Black*>NULL, walk, &position.own, &position.foe, 1, depth)


cdef uint64_t perft(Walk* walk, const Position* position, int depth) noexcept nogil:
    cdef const Generator* generator = walk.generator
    if not depth or position.kings or generator.traits.captures_orthogonally:
        return generator.perft(position, depth, walk.moves, walk.state)
    if generator.traits.orthogonal:
        return count_from(<Turkish*>NULL, walk, position, depth)
    if generator.traits.squares == 50:
        return count_from(<International*>NULL, walk, position, depth)
    if generator.traits.men_capture_backwards:
        return count_from(<Brazilian*>NULL, walk, position, depth)
    return count_from(<American*>NULL, walk, position, depth)


def perft_address():
    return <size_t>&perft
