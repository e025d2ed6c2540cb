# Perft's tree walk. _bitboard.pyx includes it, so that the generator is inlined into it.
from libc.stdint cimport UINT64_MAX, uint64_t

from engine._moves.position cimport play, position_key, runs_after
from engine._platform.intrinsics cimport high_product, load, store


cdef inline bint has_plain_men(Kind* kind) noexcept nogil:
    """Whether the shortcuts below hold: the moves of men do not depend on kings, and take four directions."""
    return not (traits(kind).takes_most_kings or traits(kind).captures_orthogonally or traits(kind).crowning_wins)


cdef uint64_t count_chains(
    Kind* kind, Side* side, Bits own, Bits foe, Bits kings, Move* moves, PerftState* state
) noexcept nogil:
    cdef Position position = Position(own, foe, kings, 0, 0)
    cdef int index, total = list_captures(kind, side, &position, moves)
    cdef uint64_t routes = 0
    if total == TOO_MANY_MOVES:
        state.overflowed = True
        return 0
    if not state.routes:
        return total
    for index in range(total):
        routes += moves[index].weight
    return routes


cdef inline int count_double_jumps(Kind* kind, Side* side, Bits men, Bits foes, Bits empty) noexcept nogil:
    """The captures by `men`, given that some take two pieces. 0 if one may go further."""
    cdef Bits first, second, passed = 0, further = 0
    cdef int direction, turn, total = 0
    for direction in range(4):
        first = landings_of(kind, side, men, direction, foes, empty)
        passed |= first
        for turn in range(4):
            total += count(landings_of(kind, side, first, turn, foes, empty))
        if not traits(kind).majority_capture:
            total += count(first & ~takeoffs(kind, side, foes, empty))
    first = passed
    for turn in range(4):
        second = landings_of(kind, side, first, turn, foes, empty)
        passed |= second
        for direction in range(4):
            if direction != turn ^ 2:
                further |= landings_of(kind, side, second, direction, foes, empty)
    return 0 if further or (traits(kind).crowns_in_passing and passed & passing_squares(kind, side, foes)) else total


cdef inline uint64_t count_leaves(
    Kind* kind, Side* side, const Position* position, Move* moves, PerftState* state
) noexcept nogil:
    """Counts steps and single jumps alike with no branch, since which of them applies is hard to predict."""
    cdef Bits empty = empty_squares(kind, position), men = position.own & ~position.kings
    cdef Bits landings, every_landing = 0, onward = takeoffs(kind, side, position.foe, empty)
    cdef int direction, jumps = 0
    if not has_plain_men(kind):
        return (
            count_chains(kind, side, position.own, position.foe, position.kings, moves, state)
            or number_of_steps(kind, side, position)
        )
    if men == position.own or not capturing_kings(kind, position, empty):
        for direction in range(4):
            landings = landings_of(kind, side, men, direction, position.foe, empty)
            every_landing |= landings
            jumps += count(landings)
        if traits(kind).crowns_in_passing:
            onward |= passing_squares(kind, side, position.foe)
        if not every_landing & onward:
            return jumps | (number_of_steps(kind, side, position) & -<int>(jumps == 0))
        jumps = count_double_jumps(kind, side, men, position.foe, empty)
    return jumps or count_chains(kind, side, position.own, position.foe, position.kings, moves, state)


cdef inline uint64_t perft_after(
    Kind* kind, Side* side, const Position* position, int depth, Move* moves, PerftState* state
) noexcept nogil:
    """Perft of a position that `side` has just moved to."""
    if Side is White:
        if depth == 1:
            return count_leaves(kind, <Black*>NULL, position, moves, state)
        return perft_below(kind, <Black*>NULL, position, depth, moves, state)
    else:
        if depth == 1:
            return count_leaves(kind, <White*>NULL, position, moves, state)
        return perft_below(kind, <White*>NULL, position, depth, moves, state)


cdef inline uint64_t count_after_steps(
    Kind* kind, Side* side, const Position* position, Move* moves, PerftState* state
) noexcept nogil:
    """Perft 2 of a position where only men can move, straight from the bitboards."""
    cdef Bits empty = empty_squares(kind, position), movers, origin, target
    cdef Position after
    cdef uint64_t leaves = 0
    cdef int direction
    for direction in range(4):
        movers = position.own & step(kind, empty, direction ^ 2) if may_step(kind, side, direction) else 0
        while movers:
            origin = movers & (0 - movers)
            movers ^= origin
            target = step(kind, origin, direction)
            after = Position(
                position.foe, position.own ^ origin ^ target, position.kings | (target & crown_row(kind, side)), 0, 0
            )
            leaves += perft_after(kind, side, &after, 1, moves, state)
    return leaves


cdef uint64_t perft_below(
    Kind* kind, Side* side, const Position* position, int depth, Move* moves, PerftState* state
) noexcept nogil:
    cdef uint64_t key = 0, leaves = 0, below, weight
    cdef uint64_t* slot = NULL
    cdef Position after
    cdef int index, total
    if depth > 2:
        if load(state.stop):
            return 0
        if state.table:
            key = position_key(position) + <uint64_t>depth * 0x9E3779B97F4A7C15ULL
            slot = &state.table[2 * high_product(key, state.slots)]
            below = load(&slot[1])
            if load(&slot[0]) ^ below == key:  # Also fails if two threads tore the pair.
                return below
    total = list_captures(kind, side, position, moves)
    if total == 0:
        if depth == 2 and has_plain_men(kind) and not position.own & position.kings:
            return count_after_steps(kind, side, position, moves, state)
        total = list_steps(kind, side, position, moves, NULL)
    elif total == TOO_MANY_MOVES:
        state.overflowed = True
    for index in range(total):
        play(position, &moves[index], &after)
        if traits(kind).limits_king_steps:
            after.runs = runs_after(position, &moves[index])
        below = perft_after(kind, side, &after, depth - 1, moves + total, state)
        weight = moves[index].weight if state.routes else 1
        if state.table != NULL and (high_product(below, weight) != 0 or below * weight > UINT64_MAX - leaves):
            return UINT64_MAX  # Only with a table can a count get this far.
        leaves += below * weight
    if slot:
        store(&slot[0], key ^ leaves)
        store(&slot[1], leaves)
    return leaves
