# The tables know no draw counts, so a win of theirs is a win in a game only if it comes in time.
#
# A table's horizon is the longest distance that no count can cut short, here or in any later material. It is ENDLESS
# if every win there, and in all that follows, is known to be in time when it starts with the counts at zero. It is
# UNLESS_LATE if that holds of all the wins that the tables do not record as late.
from libc.stdint cimport uint16_t

from engine._moves.position cimport Position
from engine._platform.intrinsics cimport count
from engine._rules cimport MAX_COUNT, Rules, RuleSet, State, material_plies_left, plies_left
from engine.endgame._code cimport EXACT_PIECES, UNKNOWN
from engine.endgame._index cimport MATERIALS, material_of
from engine.endgame._probe cimport Prober, Tables, probe_in_time

cdef enum:
    ENDLESS = MAX_COUNT
    UNLESS_LATE = MAX_COUNT - 1

cdef struct Outlook:  # one set of tables under one set of draw rules
    const Tables* tables
    const Rules* rules
    uint16_t horizons[MATERIALS]  # 0 where there is no table
    uint16_t remainders[MATERIALS]  # up to EXACT_PIECES, the most plies that can follow a change of material

cdef class Horizons:
    cdef Outlook outlook
    cdef Prober prober
    cdef RuleSet rule_set


cdef inline bint is_exact(const Position* position) noexcept nogil:
    return count(position.own | position.foe) <= EXACT_PIECES


cdef inline bint is_fresh(const Rules* rules, const State* state) noexcept nogil:
    """Whether every count that applies stands at zero."""
    if state.counters.idle:
        return False
    return not (state.counters.settled or state.counters.held) or material_plies_left(rules, state) == MAX_COUNT


cdef inline int time_left(const Rules* rules, const State* state) noexcept nogil:
    return plies_left(rules, state) if state.position.kings or rules.counts_without_kings else ENDLESS


cdef inline bint is_surely_in_time(const Outlook* outlook, const State* state, int distance) noexcept nogil:
    """Without a look ahead. `distance` is the position's code, or more by an even number."""
    cdef int horizon = outlook.horizons[material_of(&state.position)]
    if horizon == UNLESS_LATE:
        distance = probe_in_time(outlook.tables, &state.position, distance)
        if distance == UNKNOWN:
            return False
    if horizon >= UNLESS_LATE:
        return is_fresh(outlook.rules, state) or distance <= time_left(outlook.rules, state)
    return is_exact(&state.position) and distance <= min(horizon, time_left(outlook.rules, state))


cdef inline bint is_too_slow(const Outlook* outlook, const State* state, int distance) noexcept nogil:
    """Whether a count surely ends the game first. One for the long diagonal can restart at any move."""
    cdef const Rules* rules = outlook.rules
    cdef bint has_men = (state.position.own | state.position.foe) != state.position.kings
    cdef int left = rules.no_progress_plies - state.counters.idle
    if not is_exact(&state.position):  # In dama a sideways step restarts the count, but ends no distance.
        return not (has_men and rules.generator.traits.orthogonal) and distance - 2 >= left
    if not rules.long_diagonal:
        left = plies_left(rules, state)
    return not has_men and distance - outlook.remainders[material_of(&state.position)] > left
