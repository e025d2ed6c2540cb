from engine._network cimport Accumulator, Network

cdef class Evaluator:
    cdef Network* network
    cdef Accumulator* accumulator  # for `evaluate` alone, under the GIL
