/* The integer vector operations of the evaluation, at the widest size that the compiler's flags allow.
   forward.pyx says what each does. Every version gives the same numbers. */
#ifndef CROWNHEAD_VECTORS_H
#define CROWNHEAD_VECTORS_H

#include <stdint.h>
#include <string.h>

static inline int32_t ch_four_bytes(const void *bytes) { int32_t word; memcpy(&word, bytes, 4); return word; }

#if defined(__SSE4_1__) || defined(_M_X64)
#include <immintrin.h>
#if defined(__AVX512VNNI__)
typedef __m512i ch_vector;
#define CH_OP(name) _mm512_##name
#define CH_HALF(shorts) _mm256_loadu_si256((const __m256i *)(shorts))
#elif defined(__AVX2__)
typedef __m256i ch_vector;
#define CH_OP(name) _mm256_##name
#define CH_HALF(shorts) _mm_loadu_si128((const __m128i *)(shorts))
#else
typedef __m128i ch_vector;
#define CH_OP(name) _mm_##name
#define CH_HALF(shorts) _mm_loadl_epi64((const __m128i *)(shorts))
#endif

#define ch_repeat32 CH_OP(set1_epi32)
#define ch_add16 CH_OP(add_epi16)
#define ch_subtract16 CH_OP(sub_epi16)
#define ch_add32 CH_OP(add_epi32)
#define ch_shift_left32 CH_OP(slli_epi32)
#define ch_shift_right32 CH_OP(srai_epi32)
#define ch_multiply CH_OP(madd_epi16)
#define ch_widen(shorts) CH_OP(cvtepi16_epi32)(CH_HALF(shorts))
#define ch_clip32(a, low, high) CH_OP(min_epi32)(CH_OP(max_epi32)(a, ch_repeat32(low)), ch_repeat32(high))
#define ch_clip16(a) CH_OP(min_epi16)(CH_OP(max_epi16)(a, ch_repeat32(0)), CH_OP(set1_epi16)(255))
#define ch_product(a, b) CH_OP(mulhrs_epi16)(CH_OP(slli_epi16)(ch_clip16(a), 6), ch_clip16(b))
#define ch_interleave(even, odd) ch_add16(even, CH_OP(slli_epi16)(odd, 8))

static inline ch_vector ch_dot4(ch_vector sums, const uint8_t *inputs, ch_vector weights) {
    ch_vector repeated = ch_repeat32(ch_four_bytes(inputs));
#if defined(__AVX512VNNI__)
    return _mm512_dpbusd_epi32(sums, repeated, weights);
#else
    return ch_add32(sums, ch_multiply(CH_OP(maddubs_epi16)(repeated, weights), CH_OP(set1_epi16)(1)));
#endif
}

#elif defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>
#ifdef __GNUC__
typedef int32x4_t __attribute__((may_alias)) ch_vector;
#else
typedef int32x4_t ch_vector;
#endif

#define CH_SHORTS vreinterpretq_s16_s32
#define CH_INTS vreinterpretq_s32_s16
#define ch_repeat32 vdupq_n_s32
#define ch_add16(a, b) CH_INTS(vaddq_s16(CH_SHORTS(a), CH_SHORTS(b)))
#define ch_subtract16(a, b) CH_INTS(vsubq_s16(CH_SHORTS(a), CH_SHORTS(b)))
#define ch_add32 vaddq_s32
#define ch_shift_left32 vshlq_n_s32
#define ch_shift_right32 vshrq_n_s32
#define ch_multiply(a, b) \
    vpaddq_s32(vmull_s16(vget_low_s16(CH_SHORTS(a)), vget_low_s16(CH_SHORTS(b))), vmull_high_s16(CH_SHORTS(a), CH_SHORTS(b)))
#define ch_widen(shorts) vmovl_s16(vld1_s16(shorts))
#define ch_clip32(a, low, high) vminq_s32(vmaxq_s32(a, ch_repeat32(low)), ch_repeat32(high))
#define ch_clip16(a) vminq_s16(vmaxq_s16(CH_SHORTS(a), vdupq_n_s16(0)), vdupq_n_s16(255))
#define ch_product(a, b) CH_INTS(vqrdmulhq_s16(vshlq_n_s16(ch_clip16(a), 6), ch_clip16(b)))
#define ch_interleave(even, odd) CH_INTS(vsliq_n_s16(CH_SHORTS(even), CH_SHORTS(odd), 8))

static inline ch_vector ch_dot4(ch_vector sums, const uint8_t *inputs, ch_vector weights) {
    int8x16_t repeated = vreinterpretq_s8_s32(ch_repeat32(ch_four_bytes(inputs))); /* No input is above 127. */
    int8x16_t bytes = vreinterpretq_s8_s32(weights);
#ifdef __ARM_FEATURE_DOTPROD
    return vdotq_s32(sums, repeated, bytes);
#else
    int16x8_t low = vmull_s8(vget_low_s8(repeated), vget_low_s8(bytes)), high = vmull_high_s8(repeated, bytes);
    return vpadalq_s16(sums, vpaddq_s16(low, high));
#endif
}

#else /* Plain C, for anything else. */
typedef union
#ifdef __GNUC__
    __attribute__((may_alias))
#endif
{ int8_t i8[16]; int16_t i16[8]; int32_t i32[4]; } ch_vector;

#define CH_EACH16(value) { ch_vector r; for (int i = 0; i < 8; i++) r.i16[i] = (int16_t)(value); return r; }
#define CH_EACH32(value) { ch_vector r; for (int i = 0; i < 4; i++) r.i32[i] = (value); return r; }
static inline int ch_clip(int a, int low, int high) { return a < low ? low : a > high ? high : a; }
static inline ch_vector ch_repeat32(int32_t a) CH_EACH32(a)
static inline ch_vector ch_add16(ch_vector a, ch_vector b) CH_EACH16(a.i16[i] + b.i16[i])
static inline ch_vector ch_subtract16(ch_vector a, ch_vector b) CH_EACH16(a.i16[i] - b.i16[i])
static inline ch_vector ch_add32(ch_vector a, ch_vector b) CH_EACH32(a.i32[i] + b.i32[i])
static inline ch_vector ch_shift_left32(ch_vector a, int bits) CH_EACH32(a.i32[i] * (1 << bits))
static inline ch_vector ch_shift_right32(ch_vector a, int bits) CH_EACH32(a.i32[i] >> bits)
static inline ch_vector ch_multiply(ch_vector a, ch_vector b)
    CH_EACH32(a.i16[2 * i] * b.i16[2 * i] + a.i16[2 * i + 1] * b.i16[2 * i + 1])
static inline ch_vector ch_widen(const int16_t *shorts) CH_EACH32(shorts[i])
static inline ch_vector ch_clip32(ch_vector a, int low, int high) CH_EACH32(ch_clip(a.i32[i], low, high))
static inline ch_vector ch_product(ch_vector a, ch_vector b)
    CH_EACH16((ch_clip(a.i16[i], 0, 255) * ch_clip(b.i16[i], 0, 255) + 256) >> 9)
static inline ch_vector ch_interleave(ch_vector even, ch_vector odd) CH_EACH16(even.i16[i] | odd.i16[i] << 8)
static inline ch_vector ch_dot4(ch_vector sums, const uint8_t *in, ch_vector w)
    CH_EACH32(sums.i32[i] + in[0] * w.i8[4 * i] + in[1] * w.i8[4 * i + 1] + in[2] * w.i8[4 * i + 2] + in[3] * w.i8[4 * i + 3])
#endif

static inline ch_vector ch_dot16(const uint8_t *inputs, const ch_vector *weights, int stride, int small_weights) {
    ch_vector sums = ch_repeat32(0);
#if defined(CH_OP) && !defined(__AVX512VNNI__)
    if (small_weights) {
        for (int i = 0; i < 4; i++)
            sums = ch_add16(sums, CH_OP(maddubs_epi16)(ch_repeat32(ch_four_bytes(inputs + 4 * i)), weights[i * stride]));
        return ch_multiply(sums, CH_OP(set1_epi16)(1));
    }
#endif
    for (int i = 0; i < 4; i++) sums = ch_dot4(sums, inputs + 4 * i, weights[i * stride]);
    return sums;
}

static inline void ch_narrow(int16_t *shorts, ch_vector a) {
#if defined(__AVX512VNNI__)
    _mm256_storeu_si256((__m256i *)shorts, _mm512_cvtepi32_epi16(a));
#elif defined(__AVX2__)
    _mm_storeu_si128((__m128i *)shorts, _mm_packs_epi32(_mm256_castsi256_si128(a), _mm256_extracti128_si256(a, 1)));
#elif defined(CH_OP)
    _mm_storel_epi64((__m128i *)shorts, _mm_packs_epi32(a, a));
#elif defined(CH_SHORTS)
    vst1_s16(shorts, vmovn_s32(a));
#else
    for (int i = 0; i < 4; i++) shorts[i] = (int16_t)a.i32[i];
#endif
}

static inline int32_t ch_sum32(ch_vector a) {
#ifdef __AVX512VNNI__
    return _mm512_reduce_add_epi32(a);
#elif defined(CH_SHORTS)
    return vaddvq_s32(a);
#else
    int32_t sum = 0;
    for (size_t at = 0; at < sizeof a; at += 4) sum += ch_four_bytes((const char *)&a + at);
    return sum;
#endif
}

/* A pattern's 16 bytes, added to as many 16-bit sums. */
#if defined(__AVX2__)
typedef __m256i ch_sixteen;
#define ch_add_bytes(sums, bytes) _mm256_add_epi16(sums, _mm256_cvtepi8_epi16(_mm_loadu_si128((const __m128i *)(bytes))))
#else
typedef struct { int16_t lanes[16]; } ch_sixteen;
static inline ch_sixteen ch_add_bytes(ch_sixteen sums, const int8_t *bytes) {
    for (int i = 0; i < 16; i++) sums.lanes[i] += bytes[i];
    return sums;
}
#endif

/* Makes the compiler read a buffer back from memory, which is far cheaper than picking registers apart. */
#ifdef __GNUC__
#define ch_spill(buffer) __asm__("" : "+m"(buffer))
#else
#define ch_spill(buffer) ((void)0)
#endif

/* These make it work out a sum or an address here and now. Left alone, it runs out of registers. */
#if defined(__GNUC__) && defined(CH_OP)
#define ch_pin(vector) __asm__("" : "+v"(vector))
#define ch_pin_address(pointer) __asm__("" : "+r"(pointer))
#else
#define ch_pin(vector) ((void)0)
#define ch_pin_address(pointer) ((void)0)
#endif

#endif
