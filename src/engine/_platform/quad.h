/* Four words at once: one register with AVX2, and otherwise whatever the compiler makes of them. */
#ifndef CROWNHEAD_QUAD_H
#define CROWNHEAD_QUAD_H

#include <stdint.h>

#ifdef __AVX2__
#include <immintrin.h>
typedef __m256i ch_quad;
#define ch_quad_at(words) _mm256_loadu_si256((const __m256i *)(words))
#define ch_quad_put(words, quad) _mm256_storeu_si256((__m256i *)(words), quad)
#define ch_quad_of(word) _mm256_set1_epi64x((long long)(word))
#define ch_both(a, b) _mm256_and_si256(a, b)
#define ch_either(a, b) _mm256_or_si256(a, b)
#define ch_without(a, b) _mm256_andnot_si256(b, a)
static inline int ch_any(ch_quad quad) { return !_mm256_testz_si256(quad, quad); }
static inline void ch_raise_sixteen(uint16_t *best, int tag, uint32_t codes, const uint64_t *sets, uint64_t mask) {
#define CH_CLEAR(at) _mm256_cmpeq_epi64(ch_both(ch_quad_at(sets + at), ch_quad_of(mask)), _mm256_setzero_si256())
    ch_quad clear = _mm256_packs_epi32(_mm256_packs_epi32(CH_CLEAR(0), CH_CLEAR(4)), _mm256_packs_epi32(CH_CLEAR(8), CH_CLEAR(12)));
    ch_quad halves = _mm256_set_m128i(_mm_set1_epi16((short)(codes >> 16)), _mm_set1_epi16((short)codes));
    ch_quad lifts = _mm256_broadcastsi128_si256(_mm_setr_epi16(16384, 4096, 1024, 256, 64, 16, 4, 1));
    ch_quad tags = ch_either(_mm256_srli_epi16(_mm256_mullo_epi16(halves, lifts), 14), _mm256_set1_epi16((short)tag));
    clear = _mm256_permutevar8x32_epi32(clear, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    ch_quad_put(best, _mm256_max_epu16(ch_quad_at(best), ch_both(tags, clear)));
}
#else
typedef struct { uint64_t a, b, c, d; } ch_quad;
static inline ch_quad ch_quad_at(const uint64_t *words) { ch_quad q = {words[0], words[1], words[2], words[3]}; return q; }
static inline void ch_quad_put(uint64_t *words, ch_quad q) { words[0] = q.a, words[1] = q.b, words[2] = q.c, words[3] = q.d; }
static inline ch_quad ch_quad_of(uint64_t word) { ch_quad q = {word, word, word, word}; return q; }
static inline ch_quad ch_both(ch_quad q, ch_quad r) { q.a &= r.a, q.b &= r.b, q.c &= r.c, q.d &= r.d; return q; }
static inline ch_quad ch_either(ch_quad q, ch_quad r) { q.a |= r.a, q.b |= r.b, q.c |= r.c, q.d |= r.d; return q; }
static inline ch_quad ch_without(ch_quad q, ch_quad r) { q.a &= ~r.a, q.b &= ~r.b, q.c &= ~r.c, q.d &= ~r.d; return q; }
static inline int ch_any(ch_quad q) { return (q.a | q.b | q.c | q.d) != 0; }
static inline void ch_raise_sixteen(uint16_t *best, int tag, uint32_t codes, const uint64_t *sets, uint64_t mask) {
    for (int at = 0; at < 16; at++) {
        int found = (tag | (codes >> 2 * at & 3)) & -!(sets[at] & mask);
        best[at] = (uint16_t)(found > best[at] ? found : best[at]);
    }
}
#endif

#endif
