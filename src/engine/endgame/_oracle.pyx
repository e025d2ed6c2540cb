"""Scores the positions of a search by the tables."""
cimport cython
from libc.string cimport memcpy

from engine._alphabeta cimport score as _score
from engine._alphabeta.oracle cimport Oracle, OracleSource
from engine._moves.position cimport Move, Position
from engine._platform.intrinsics cimport count
from engine._rules cimport Rules, State
from engine.endgame._code cimport DRAW, UNKNOWN, WIN
from engine.endgame._index cimport material_of
from engine.endgame._lookahead cimport (
    UNLESS_LATE,
    Horizons,
    Outlook,
    is_exact,
    is_fresh,
    is_surely_in_time,
    is_too_slow,
)
from engine.endgame._probe cimport Table, Tables, least_distance, probe_distance, probe_value

cdef enum:
    TOO_SLOW_SCORE = 25  # for a win that the move count draws, but only against the best defence


cdef inline int likely_score(const Position* position, bint mover_wins) noexcept nogil:
    """The winner's. It is the better for more material and for fewer pieces."""
    cdef int own = count(position.own) + count(position.own & position.kings)
    cdef int foe = count(position.foe) + count(position.foe & position.kings)
    return _score.LIKELY_WIN + (20 * own - 30 * foe if mover_wins else 20 * foe - 30 * own)


cdef inline int score_value(const Outlook* outlook, const State* state, int value, Move* moves) noexcept nogil:
    """The winner's, where distances are not to the end. A distance is read only if the table's longest will not do."""
    cdef int material = material_of(&state.position), distance
    cdef const Table* table = outlook.tables.by_material[material]
    cdef bint may_prove = outlook.horizons[material] >= UNLESS_LATE
    if not table:  # A capture has led to one.
        return likely_score(&state.position, value == WIN)
    distance = table.longest + ((table.longest ^ value) & 1)
    if is_surely_in_time(outlook, state, distance):
        return _score.PROVEN_WIN - (0 if is_fresh(outlook.rules, state) else distance)
    if may_prove or is_too_slow(outlook, state, distance):
        distance = probe_distance(outlook.tables, &state.position, moves)
    if distance != UNKNOWN and is_surely_in_time(outlook, state, distance):
        return _score.PROVEN_WIN - distance
    if distance != UNKNOWN and is_too_slow(outlook, state, least_distance(table, distance)):
        return TOO_SLOW_SCORE
    return likely_score(&state.position, value == WIN)


cdef int score_state(void* context, const Rules* rules, const State* state, Move* moves) noexcept nogil:
    cdef const Outlook* outlook = <const Outlook*>context
    cdef const Position* position = &state.position
    cdef int code, score
    if not (position.own and position.foe):
        return _score.NO_SCORE
    if is_exact(position):
        code = probe_distance(outlook.tables, position, moves)
    else:
        code = probe_value(outlook.tables, position, moves)
    if code == UNKNOWN or code == DRAW:
        return 0 if code == DRAW else _score.NO_SCORE
    if not is_exact(position):
        score = score_value(outlook, state, code, moves)
    elif is_surely_in_time(outlook, state, code):
        score = _score.WIN - code
    elif is_too_slow(outlook, state, code):
        score = TOO_SLOW_SCORE
    else:
        score = likely_score(position, code & 1) - code
    return score if code & 1 else -score


@cython.final
cdef class SearchOracle(OracleSource):
    """For searches under the rules that the horizons are for."""
    cdef Horizons horizons
    cdef Tables cached_tables
    cdef Outlook cached_outlook

    def __cinit__(self, Horizons horizons not None, int pieces):
        cdef const Tables* tables = horizons.outlook.tables
        self.horizons = horizons
        memcpy(&self.cached_outlook, &horizons.outlook, sizeof(Outlook))
        memcpy(&self.cached_tables, tables, sizeof(Tables))
        self.cached_tables.may_wait, self.cached_outlook.tables = False, &self.cached_tables
        self.oracle = Oracle(score_state, &horizons.outlook, &self.cached_outlook, pieces, &tables.cache.loads)
