# Scores are for the side to move, and a man is about 100.
from engine._rules cimport LOST, WON

cdef enum:
    MAX_PLY = 128
    MAX_EVALUATION = 10000
    DECISIVE = 15000  # from here up a win is proven or likely
    LIKELY_WIN = 17000  # roughly: the tables say so, but a draw count might come first
    PROVEN = 20000  # from here up no defence and no draw count can stop it
    PROVEN_WIN = 25000  # of unknown length, less the plies until the draw counts no longer matter
    WIN_WITH_DISTANCE = 28000
    WIN = 30000  # less the plies to the end of the game
    INFINITE = 31000
    NO_SCORE = 32000


cdef inline int final_score(int verdict, int ply) noexcept nogil:
    """Of a game that has ended so many plies from the root. A win takes an odd number, so finding no move counts."""
    return ply - WIN if verdict == LOST else WIN - ply - 1 if verdict == WON else 0


cdef inline int seen_from_root(int score, int ply) noexcept nogil:
    """Decisive scores count plies from the root in the search, and from their own position when stored."""
    return score - ply if score >= DECISIVE else score + ply if score <= -DECISIVE else score


cdef inline bint is_likely(int score) noexcept nogil:
    return DECISIVE <= score < PROVEN or DECISIVE <= -score < PROVEN
