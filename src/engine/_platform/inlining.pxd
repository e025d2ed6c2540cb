# In a module that cimports this, `inline` is an order. Specialisation by tag types depends on it.
cdef extern from *:
    """
    #ifdef __GNUC__
    #undef CYTHON_INLINE
    #define CYTHON_INLINE inline __attribute__((always_inline))
    #endif
    """
