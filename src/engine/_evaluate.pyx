"""A hand-written evaluation: material, advancement, the centre and the back row."""
cimport cython

from engine._board cimport BoardCore
from engine._intrinsics cimport Bits, count, lowest
from engine._position cimport BLACK, WHITE
from engine._rules cimport RuleSet


@cython.final
cdef class Evaluator:
    def __cinit__(self, RuleSet rule_set not None):
        variant = rule_set.variant
        last = variant.size - 1
        king = 400 if variant.orthogonal else 300 if variant.flying_kings else 135
        for square, at in enumerate(rule_set.bits, 1):
            file, rank = variant.coordinates(square)
            centre = min(file, last - file)
            self.evaluation.king[at] = king + (0 if variant.flying_kings else 3 * (centre + min(rank, last - rank)))
            for side, advance in ((WHITE, rank), (BLACK, last - rank)):
                guard = 10 if advance == 0 and centre > 0 else 0
                runaway = 12 * max(0, advance - last + 3) if variant.flying_kings else 0
                self.evaluation.man[side][at] = 94 + advance + runaway + guard + (0 if variant.orthogonal else 2 * centre)

    def evaluate(self, BoardCore board not None):
        return evaluate(&self.evaluation, &board.state().position)


cdef inline int total(const int* values, Bits pieces) noexcept nogil:
    cdef int value = 0
    while pieces:
        value += values[lowest(pieces)]
        pieces &= pieces - 1
    return value


cdef int evaluate(const Evaluation* evaluation, const Position* position) noexcept nogil:
    cdef Bits kings = position.kings
    cdef int own = total(evaluation.man[position.side], position.own & ~kings)
    cdef int foe = total(evaluation.man[position.side ^ 1], position.foe & ~kings)
    cdef int lead = own - foe + total(evaluation.king, position.own & kings) - total(evaluation.king, position.foe & kings)
    # A lead counts for more among fewer pieces, so the side that is ahead exchanges.
    return max(-9999, min(9999, lead + lead * 4 // (count(position.own | position.foe) + 4)))
