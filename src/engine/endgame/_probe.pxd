# Answers from the compressed tables. Any number of threads may ask at once.
#
# A table has two streams for each side to move: values, and distances in moves (plies halved). Neither holds the
# positions with a capture, which are played out, and beyond EXACT_PIECES only wins have a stored distance.
from engine._moves.position cimport Move, Position
from engine._rules cimport Rules
from engine.endgame._index cimport MATERIALS, Indexer, Layout, Shape
from engine.endgame._stream cimport Stream

cdef enum:
    DRAW_SYMBOL = 2  # in a stream of values, beside LOSS and WIN

cdef struct Table:
    Shape shape
    Stream* values[2]  # by side to move
    Stream* distances[2]
    int longest  # plies

cdef struct Tables:
    const Layout* layout
    const Rules* rules
    const Table* by_material[MATERIALS]

cdef class Prober:
    cdef Tables tables
    cdef readonly Indexer indexer
    cdef list stored

# These return a code (see _code.pxd), or UNKNOWN if a table is missing or damaged. `moves` is room for MAX_MOVES.
cdef int probe_value(const Tables* tables, const Position* position, Move* moves) noexcept nogil
cdef int probe_distance(const Tables* tables, const Position* position, Move* moves) noexcept nogil
