cdef class Scratch:
    cdef void* memory
