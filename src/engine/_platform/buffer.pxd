# Typed memoryviews would add ten seconds of compiling to each module that used them.
from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer


cdef inline void* contents(object array, size_t size, bint writable) except? NULL:
    """The memory of bytes or a NumPy array of exactly `size` bytes, valid for as long as the caller holds it."""
    cdef Py_buffer view
    cdef void* memory
    cdef size_t found
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS | (PyBUF_WRITABLE if writable else 0))
    memory, found = view.buf, view.len
    PyBuffer_Release(&view)
    if found != size:
        raise ValueError(f"expected an array of {size} bytes, not {found}")
    return memory
