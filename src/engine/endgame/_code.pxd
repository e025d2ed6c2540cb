# A position's result for the side to move: a distance in plies, odd for a win and even for a loss.
#
# Up to EXACT_PIECES the distance is to the end of the game. Beyond, it is to the next move that cannot be undone,
# after which only the value counts. A value alone is written as the shortest distance of its kind.
from engine._moves.position cimport Move, Position
from engine._platform.intrinsics cimport bit
from engine._rules cimport LOST, PLAYING, Counters, Rules, State, count_verdict, no_move_verdict

cdef enum:
    EXACT_PIECES = 4
    UNKNOWN = -1
    LOSS = 0
    WIN = 1
    NO_POSITION = 0x7FE
    DRAW = 0x7FF


cdef inline int no_move_code(const Rules* rules, const Position* position) noexcept nogil:
    """Where having no move wins, finding none counts as a ply."""
    return LOSS if no_move_verdict(rules, position) == LOST else WIN


cdef inline int value_of(int code) noexcept nogil:
    return code & 1 if 0 <= code < NO_POSITION else code


cdef inline int one_ply_earlier(int code) noexcept nogil:
    return code + (0 <= code < NO_POSITION)


cdef inline int merit(int code) noexcept nogil:
    """Higher for quick wins and slow losses."""
    return 0 if code == DRAW else DRAW - code if code & 1 else code - DRAW


cdef inline int better(int code, int other) noexcept nogil:
    return code if merit(code) >= merit(other) else other


cdef inline bint is_reversible(const Position* position, const Move* move) noexcept nogil:
    """A king's step, or in dama a man's step sideways."""
    return not move.captured and (position.kings & bit(move.origin) or <unsigned>(move.target - move.origin + 1) <= 2)


cdef inline bint is_drawn_outright(const Rules* rules, const Position* position) noexcept nogil:
    """By a rule that counts no moves, so that it belongs in the tables. It yields to having no move."""
    cdef State state
    if rules.min_material_plies:
        return False
    state.position, state.counters = position[0], Counters(0, 0, 0, 0)
    return count_verdict(rules, &state) != PLAYING
