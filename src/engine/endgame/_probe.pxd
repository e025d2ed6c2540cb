# Answers from the compressed tables. Any number of threads may ask at once. No table holds the positions with a
# capture, which are played out.
#
# Format 1 has two streams for each side to move: values, and distances in moves (plies halved), which beyond
# EXACT_PIECES only wins have. Format 2 has one stream, with the value and, for a win, the stage of its distance.
#
# Format 2 also records its doubts: where a part comes out otherwise under the variant's count of idle moves, begun at
# zero. A win or a loss is late if that count can spoil it, now or after any later capture or advance. The record has a
# loss for a late position, a win with its stage for one that needs a later stage to steer clear of those, and a draw
# for all others. A part has no record if none of its wins is longer than the count and it leads to nothing late.
from libc.stdint cimport uint8_t, uint64_t

from engine._moves.position cimport Move, Position
from engine._rules cimport Rules
from engine.endgame._cache cimport Cache, PageCache
from engine.endgame._index cimport MATERIALS, Indexer, Layout, Shape
from engine.endgame._stream cimport Stream

cdef enum:
    PLAIN_DRAW = 2  # in format 1's stream of values, beside LOSS and WIN

cdef struct Table:
    Shape shape
    Stream* values[2]  # by side to move
    Stream* distances[2]
    int longest  # plies
    int stage_plies  # 2 where distances are exact
    int idle_plies  # that its doubts are for, or 0
    uint64_t parts
    const uint8_t* doubted  # by part: whether it has a record of doubts; NULL if none has

cdef struct Tables:
    const Layout* layout
    const Rules* rules
    Cache* cache
    bint may_wait  # for a page to be read; if not, it answers only from the cache
    const Table* by_material[MATERIALS]

cdef class Prober:
    cdef Tables tables
    cdef readonly Indexer indexer
    cdef readonly PageCache cache
    cdef list stored
    cdef int check_variant(self, board) except -1

# These return a code (see _code.pxd), or UNKNOWN if a table is missing or damaged. `moves` is room for MAX_MOVES.
cdef int probe_value(const Tables* tables, const Position* position, Move* moves) noexcept nogil
# The distance is the last of its stage, and `least_distance` gives the first. A Gauge finds the exact one.
cdef int probe_distance(const Tables* tables, const Position* position, Move* moves) noexcept nogil
# For a win or a loss that has a table and at most that distance: the most that it takes by a way that avoids all late
# positions, or UNKNOWN if it is late itself.
cdef int probe_in_time(const Tables* tables, const Position* position, int distance) noexcept nogil


cdef inline int least_distance(const Table* table, int code) noexcept nogil:
    return code if code <= 2 else code + 2 - table.stage_plies
