from engine._position cimport Position

cdef struct Evaluation:
    int man[2][64]  # by side and bit
    int king[64]

cdef class Evaluator:
    cdef Evaluation evaluation

# For the side to move, within MAX_EVALUATION. Meaningful only where that side has no capture.
cdef int evaluate(const Evaluation* evaluation, const Position* position) noexcept nogil
