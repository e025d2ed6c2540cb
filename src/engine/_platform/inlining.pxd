# In a module that cimports this, `inline` is an order. Specialisation by tag types depends on it.
cdef extern from *:
    """
    #undef CYTHON_INLINE
    #ifdef _MSC_VER
    #define CYTHON_INLINE __forceinline
    #else
    #define CYTHON_INLINE inline __attribute__((always_inline))
    #endif
    """
