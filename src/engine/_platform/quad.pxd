from libc.stdint cimport uint16_t, uint32_t

from engine._platform.intrinsics cimport Bits

cdef extern from "_platform/quad.h" nogil:
    ctypedef struct Quad "ch_quad":
        pass
    Quad quad_at "ch_quad_at"(const Bits* words) noexcept
    void quad_put "ch_quad_put"(Bits* words, Quad quad) noexcept
    Quad quad_of "ch_quad_of"(Bits word) noexcept  # four times
    Quad both "ch_both"(Quad a, Quad b) noexcept
    Quad either "ch_either"(Quad a, Quad b) noexcept
    Quad without "ch_without"(Quad a, Quad b) noexcept
    bint has_any "ch_any"(Quad quad) noexcept
    # Raises each of 16 numbers to `tag` plus its two bits of `codes`, where its set has no bit of `mask`.
    void raise_sixteen "ch_raise_sixteen"(uint16_t* best, int tag, uint32_t codes, const Bits* sets, Bits mask) noexcept
