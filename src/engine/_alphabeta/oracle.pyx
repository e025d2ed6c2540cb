"""The base class through which endgame databases reach the search."""


cdef class OracleSource:
    pass
