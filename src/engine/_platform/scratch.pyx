"""Working memory that is too large for the stack, since a thread may have as little as 64 KB."""
cimport cython
from libc.stdlib cimport free, malloc


@cython.final
@cython.freelist(4)
cdef class Scratch:
    """Uninitialised, and valid for as long as the caller holds this object."""

    def __cinit__(self, size_t size):
        self.memory = malloc(size)
        if not self.memory:
            raise MemoryError(f"no memory for {size >> 10} KB of working space")

    def __dealloc__(self):
        free(self.memory)
