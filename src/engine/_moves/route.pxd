# A move keeps only its ends and victims. This module finds the squares on which it lands in between.
from engine._bitboard cimport Generator
from engine._moves.position cimport Move, Position

cdef enum:
    MAX_ROUTE = 66  # squares: more than any chain has

cdef enum Fit:
    WHOLE  # the given squares are the route
    OUTLINE  # the route lands on them in order, and perhaps elsewhere too
    START  # the route begins with them

cdef struct Route:
    int length
    signed char squares[MAX_ROUTE]  # bits, the origin first

# Writes to `route` the first route of a legal move that fits `given`, which starts with the origin.
cdef bint find_route(
    const Generator* generator, const Position* position, const Move* move, const Route* given, Fit fit, Route* route
) noexcept nogil
