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
    cdef public Part doubts  # or None: has as its wins those wins and losses that the count of idle moves may spoil
    cdef list stages  # a plane for each binary digit of a win's stage (see _pages.pxd), while it is being solved
    cdef readonly int longest  # win, in plies
    cdef uint64_t longest_at  # the row * 2^32 + the lane of such a win
    cdef Plane blank(self)
    cdef tuple as_in_table(self, Position position)

cdef class Results:
    cdef Plane codes
    cdef readonly bint has_doubts
