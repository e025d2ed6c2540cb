/* Bit tricks, relaxed atomics, the clock, large allocations and file reads: what Cython cannot say portably. */
#ifndef CROWNHEAD_INTRINSICS_H
#define CROWNHEAD_INTRINSICS_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#if CROWNHEAD_CHECKED
#define ch_require(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: check failed\n", __FILE__, __LINE__), abort()))
#else
#define ch_require(condition) ((void)0)
#endif

#ifdef _MSC_VER
#include <intrin.h>
static inline int ch_lowest(uint64_t bits) { unsigned long i; _BitScanForward64(&i, bits); return (int)i; }
static inline int ch_highest(uint64_t bits) { unsigned long i; _BitScanReverse64(&i, bits); return (int)i; }
static inline uint64_t ch_high_product(uint64_t a, uint64_t b) { return __umulh(a, b); }
#define ch_load(address) ((uint64_t)__iso_volatile_load64((const volatile __int64 *)(address)))
#define ch_store(address, value) __iso_volatile_store64((volatile __int64 *)(address), (__int64)(value))
#ifdef _M_ARM64
#define ch_acquire(address) __ldar64((volatile unsigned __int64 *)(address))
#define ch_publish(address, value) __stlr64((volatile unsigned __int64 *)(address), value)
#define ch_fence() __dmb(_ARM64_BARRIER_ISH)
#define ch_count(bits) ((int)_CountOneBits64(bits))
#define ch_prefetch(address) __prefetch(address)
#else
#define ch_acquire(address) (*(const volatile uint64_t *)(address))
#define ch_publish(address, value) (*(volatile uint64_t *)(address) = (value))
#define ch_fence() _ReadWriteBarrier()
#define ch_count(bits) ((int)__popcnt64(bits))
#define ch_prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#endif
#else
#define ch_lowest(bits) __builtin_ctzll(bits)
#define ch_highest(bits) (63 ^ __builtin_clzll(bits))
static inline uint64_t ch_high_product(uint64_t a, uint64_t b) { return (uint64_t)(((__uint128_t)a * b) >> 64); }
#define ch_load(address) __atomic_load_n(address, __ATOMIC_RELAXED)
#define ch_store(address, value) __atomic_store_n(address, value, __ATOMIC_RELAXED)
#define ch_acquire(address) __atomic_load_n(address, __ATOMIC_ACQUIRE)
#define ch_publish(address, value) __atomic_store_n(address, value, __ATOMIC_RELEASE)
#define ch_fence() __atomic_thread_fence(__ATOMIC_ACQ_REL)
#define ch_count(bits) __builtin_popcountll(bits)
#define ch_prefetch(address) __builtin_prefetch(address)
#endif

/* ch_reserve gives zeroed, page-aligned memory that costs nothing until it is touched, or NULL. */
#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#undef NOMINMAX
#define NOMINMAX
#define NOGDI
#include <windows.h>
static inline double ch_now(void) {
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return (double)ticks.QuadPart / (double)rate.QuadPart;
}
static inline void *ch_reserve(size_t size) { return VirtualAlloc(NULL, size, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE); }
static inline void ch_release(void *memory, size_t size) { if (memory) VirtualFree(memory, 0, MEM_RELEASE); }
static inline void ch_prefer_huge_pages(void *memory, size_t size) {}
static inline intptr_t ch_open_file(const void *path) {
    DWORD shared = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    return (intptr_t)CreateFileW((const wchar_t *)path, GENERIC_READ, shared, NULL, OPEN_EXISTING, 0, NULL);
}
static inline int ch_read_at(intptr_t file, uint64_t offset, void *buffer, uint32_t size) {
    DWORD done = 0;
    OVERLAPPED place = {0};
    place.Offset = (DWORD)offset, place.OffsetHigh = (DWORD)(offset >> 32);
    ReadFile((HANDLE)file, buffer, size, &done, &place);
    return done == size;
}
static inline void ch_close_file(intptr_t file) { CloseHandle((HANDLE)file); }
#else
#include <fcntl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
static inline intptr_t ch_open_file(const void *path) { return open((const char *)path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); }
static inline int ch_read_at(intptr_t file, uint64_t offset, void *buffer, uint32_t size) {
    return pread((int)file, buffer, size, (off_t)offset) == (ssize_t)size;
}
static inline void ch_close_file(intptr_t file) { close((int)file); }
static inline double ch_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
static inline void *ch_reserve(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}
static inline void ch_release(void *memory, size_t size) { if (memory) munmap(memory, size); }
static inline void ch_prefer_huge_pages(void *memory, size_t size) {
#ifdef MADV_HUGEPAGE
    madvise(memory, size, MADV_HUGEPAGE);
#endif
}
#endif

/* 0 for the baseline, 1 with AVX2, BMI2 and FMA, 2 with AVX-512 and VNNI as well. */
static inline int ch_instruction_level(void) {
#if defined(_M_X64) && defined(_MSC_VER)
    return IsProcessorFeaturePresent(40) != 0; /* PF_AVX2_INSTRUCTIONS_AVAILABLE */
#elif defined(__x86_64__)
#define CH_HAS __builtin_cpu_supports
    if (!(CH_HAS("avx2") && CH_HAS("bmi") && CH_HAS("bmi2") && CH_HAS("fma"))) return 0;
    return 1 + (CH_HAS("avx512f") && CH_HAS("avx512bw") && CH_HAS("avx512vl") && CH_HAS("avx512vnni"));
#else
    return 0;
#endif
}

#endif
