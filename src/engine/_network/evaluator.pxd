from engine._network.layout cimport Accumulator, Network

cdef class Evaluator:
    cdef Network* network
    cdef Accumulator* accumulator  # for `evaluate` alone, under the GIL
