# One part of a table (see _index.pxd), unpacked.
from libc.stdint cimport uint64_t

from engine._moves.position cimport Position
from engine.endgame.building._formations cimport Formations
from engine.endgame.building._planes cimport Ledger, Plane

cdef enum:
    MAX_DIGITS = 7

cdef class Part:
    cdef readonly Formations movers, waiters
    cdef Ledger ledger
    cdef Plane won, lost
    cdef Plane quiet  # the positions without a capture, which are those that are stored
    cdef public Part doubts  # or None; as _probe.pxd describes them, while it is being solved or unpacked
    cdef Plane late  # afterwards, or None if no position is
    cdef Plane swayed  # while it is being solved, a bit for each row whose captures may lead to a late position
    cdef list stages  # a plane for each binary digit of a win's stage (see _pages.pxd), while it is being solved
    cdef readonly int longest  # win, in plies
    cdef uint64_t longest_at  # the row * 2^32 + the lane of such a win
    cdef Plane blank(self)
    cdef int check_solution(self, Part other) except -1
    cdef tuple as_in_table(self, Position position)

cdef class Results:
    cdef Plane codes
    cdef Plane late_rows  # a bit for each row that has a late position, or None
