from libc.stdint cimport uint64_t

from engine._moves.position cimport Move, Position
from engine.endgame._probe cimport Prober, Table, Tables

cdef struct Span:  # what is known of one win's distance
    uint64_t key
    int least
    int most

cdef class Gauge:
    cdef readonly Prober prober
    cdef const Tables* tables
    cdef Span* spans
    cdef uint64_t probes  # so far
    cdef uint64_t next_question, loads_seen
    cdef object may_go_on, failure
    cdef readonly bint is_stopped
    cdef int probe(self, const Position* position, Move* moves, bint with_distance) noexcept nogil
    cdef void ask(self) noexcept with gil
    cdef int measure(self, const Position* position, Move* moves) noexcept nogil
    cdef int wins_within(
        self, const Table* table, const Position* position, int code, int plies, Move* moves
    ) noexcept nogil
    cdef int loses_within(self, const Table* table, const Position* position, int plies, Move* moves) noexcept nogil
    cdef int raise_failure(self) except -1
