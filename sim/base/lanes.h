// The lane type that every kernel is written over, and the only place that knows an instruction set.
//
// A file named *.wide.c is compiled once for each instruction set, with TB_LANES as its width and TB_ISA as
// its name. Every operation here rounds each lane exactly as the scalar one does. A lane's value must not
// depend on its neighbours: skip work with tw_any only where the result is then chosen with tw_select, or
// where the skipped work adds zeros. The sign of a zero may then differ, so no kernel reads a sign bit or
// divides by zero, and whatever leaves the engine goes through tw_snap.
#ifndef TB_SIM_BASE_LANES_H
#define TB_SIM_BASE_LANES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifndef TB_LANES // scalar code that must agree with a kernel
#define TB_LANES 1
#define TB_ISA scalar
#endif

// A file whose work seldom fills more lanes defines this first. It must share no lanes with other files.
#if defined(TB_EIGHT_LANES_AT_MOST) && TB_LANES > 8
#undef TB_LANES
#define TB_LANES 8
#endif

#if TB_LANES == 16 && defined(__AVX512F__)
#define TW_X86(name) _mm512_##name
#elif TB_LANES == 8 && defined(__AVX2__)
#define TW_X86(name) _mm256_##name
#elif TB_LANES == 4 && defined(__SSE2__)
#define TW_X86(name) _mm_##name
#elif TB_LANES == 4 && defined(__aarch64__)
#define TW_NEON
#include <arm_neon.h>
#endif
#if defined(TW_X86) && TB_LANES == 4
#include <emmintrin.h>
#elif defined(TW_X86)
#include <immintrin.h>
#endif

#define TW_QUOTE(text) #text
#define TW_TEXT(text) TW_QUOTE(text)

// Follows the declaration of a function in a *.wide.c file, to give each compilation its own symbol.
#define TB_PER_ISA(name) __asm__(TW_TEXT(__USER_LABEL_PREFIX__) #name "_" TW_TEXT(TB_ISA))

#ifdef TB_SANITIZED // whose checks, in every copy of a kernel, would take minutes to compile
#define TW_INLINE static inline
#else
#define TW_INLINE static inline __attribute__((always_inline))
#endif

typedef float tw_float __attribute__((vector_size(4 * TB_LANES)));
typedef int32_t tw_mask __attribute__((vector_size(4 * TB_LANES))); // all ones where true

typedef struct {
    tw_float x, y, z;
} tw_vec3;

// Four floats that lie together in a record: a vector and a scalar, or a quaternion.
typedef struct {
    tw_vec3 v;
    tw_float w;
} tw_quad;

TW_INLINE tw_float tw_splat(float value) {
    return value - (tw_float){0};
}
TW_INLINE tw_float tw_zero(void) {
    return (tw_float){0};
}

TW_INLINE tw_float tw_select(tw_mask mask, tw_float yes, tw_float no) {
#if defined(TW_X86) && TB_LANES == 8
    return _mm256_blendv_ps(no, yes, (tw_float)mask);
#else
    return (tw_float)((mask & (tw_mask)yes) | (~mask & (tw_mask)no));
#endif
}

// The value where the mask is true, and zero elsewhere.
TW_INLINE tw_float tw_keep(tw_mask mask, tw_float value) {
    return (tw_float)(mask & (tw_mask)value);
}

TW_INLINE tw_float tw_min(tw_float a, tw_float b) {
#ifdef TW_X86
    return TW_X86(min_ps)(a, b);
#else
    return tw_select(a < b, a, b);
#endif
}

TW_INLINE tw_float tw_max(tw_float a, tw_float b) {
#ifdef TW_X86
    return TW_X86(max_ps)(a, b);
#else
    return tw_select(a > b, a, b);
#endif
}

TW_INLINE tw_float tw_abs(tw_float a) {
    return (tw_float)((tw_mask)a & INT32_MAX);
}

TW_INLINE tw_float tw_sqrt(tw_float a) {
#if defined(TW_X86)
    return TW_X86(sqrt_ps)(a);
#elif defined(TW_NEON)
    return vsqrtq_f32(a);
#else
    for (int lane = 0; lane < TB_LANES; lane++)
        a[lane] = __builtin_sqrtf(a[lane]);
    return a;
#endif
}

// One bit for each true lane.
TW_INLINE unsigned tw_bits(tw_mask mask) {
#if defined(TW_X86) && TB_LANES == 16
    return _mm512_test_epi32_mask((__m512i)mask, (__m512i)mask);
#elif defined(TW_X86)
    return (unsigned)TW_X86(movemask_ps)((tw_float)mask);
#else
    unsigned bits = 0;
    for (int lane = 0; lane < TB_LANES; lane++)
        bits |= (unsigned)(mask[lane] & 1) << lane;
    return bits;
#endif
}

TW_INLINE bool tw_any(tw_mask mask) {
    return tw_bits(mask) != 0;
}

// Takes the lowest lane out of a set of tw_bits.
TW_INLINE int tw_next_lane(unsigned *bits) {
    int lane = __builtin_ctz(*bits);
    *bits &= *bits - 1;
    return lane;
}

// ---- Moving between records and lanes ----
//
// Lanes go in groups of four. Row k holds the quad of each group's k-th record, so one transpose within
// the groups turns four rows into the four components. That is about twice as fast as hardware gathers.

#if TB_LANES > 1
#define TW_GROUP(group, a, b, c, d) (a) + 4 * (group), (b) + 4 * (group), (c) + 4 * (group), (d) + 4 * (group)
#if TB_LANES == 4
#define TW_GROUPS(...) TW_GROUP(0, __VA_ARGS__)
#elif TB_LANES == 8
#define TW_GROUPS(...) TW_GROUP(0, __VA_ARGS__), TW_GROUP(1, __VA_ARGS__)
#else
#define TW_GROUPS(...)                                                                                       \
    TW_GROUP(0, __VA_ARGS__), TW_GROUP(1, __VA_ARGS__), TW_GROUP(2, __VA_ARGS__), TW_GROUP(3, __VA_ARGS__)
#endif

// In each group, two floats of a and then two of b.
#ifdef __clang__
#define TW_PICK(a, i, j, b, k, l)                                                                            \
    __builtin_shufflevector(a, b, TW_GROUPS(i, j, TB_LANES + (k), TB_LANES + (l)))
#else
#define TW_PICK(a, i, j, b, k, l)                                                                            \
    __builtin_shuffle(a, b, (tw_mask){TW_GROUPS(i, j, TB_LANES + (k), TB_LANES + (l))})
#endif

TW_INLINE tw_quad tw_transpose(tw_float a, tw_float b, tw_float c, tw_float d) {
    tw_float low_ab = TW_PICK(a, 0, 1, b, 0, 1), high_ab = TW_PICK(a, 2, 3, b, 2, 3);
    tw_float low_cd = TW_PICK(c, 0, 1, d, 0, 1), high_cd = TW_PICK(c, 2, 3, d, 2, 3);
    return (tw_quad){{TW_PICK(low_ab, 0, 2, low_cd, 0, 2), TW_PICK(low_ab, 1, 3, low_cd, 1, 3),
                      TW_PICK(high_ab, 0, 2, high_cd, 0, 2)},
                     TW_PICK(high_ab, 1, 3, high_cd, 1, 3)};
}

// The rows of a vector, with its z again in each fourth place.
TW_INLINE tw_quad tw_transpose3(tw_vec3 a) {
    tw_float low = TW_PICK(a.x, 0, 1, a.y, 0, 1), high = TW_PICK(a.x, 2, 3, a.y, 2, 3);
    return (tw_quad){
        {TW_PICK(low, 0, 2, a.z, 0, 0), TW_PICK(low, 1, 3, a.z, 1, 1), TW_PICK(high, 0, 2, a.z, 2, 2)},
        TW_PICK(high, 1, 3, a.z, 3, 3)};
}

// A row from one quad for each group.
TW_INLINE tw_float tw_load_quads(const float *const *from) {
#if defined(TW_X86) && TB_LANES == 8
    return _mm256_loadu2_m128(from[1], from[0]);
#elif defined(TW_X86) && TB_LANES == 16
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu2_m128(from[1], from[0])),
                              _mm256_loadu2_m128(from[3], from[2]), 1);
#else
    tw_float row;
    for (size_t group = 0; group < TB_LANES / 4; group++)
        memcpy((char *)&row + 16 * group, from[group], 16);
    return row;
#endif
}

TW_INLINE tw_float tw_load_row(const char *base, size_t stride, const int *index) {
    const float *from[TB_LANES / 4];
#pragma GCC unroll 4
    for (ptrdiff_t group = 0; group < TB_LANES / 4; group++)
        from[group] = (const float *)(base + stride * (size_t)index[4 * group]);
    return tw_load_quads(from);
}

// Two rows that follow each other. On 16 lanes it pays to load whole records and part their quads.
TW_INLINE void tw_load_two_rows(const char *base, size_t stride, const int *index, tw_float *a, tw_float *b) {
#if defined(TW_X86) && TB_LANES == 16
#define TW_RECORD(lane) _mm256_loadu_ps((const float *)(base + stride * (size_t)index[lane]))
    const tw_float low = _mm512_insertf32x8(_mm512_castps256_ps512(TW_RECORD(0)), TW_RECORD(4), 1),
                   high = _mm512_insertf32x8(_mm512_castps256_ps512(TW_RECORD(8)), TW_RECORD(12), 1);
#undef TW_RECORD
    *a = _mm512_shuffle_f32x4(low, high, 0x88);
    *b = _mm512_shuffle_f32x4(low, high, 0xdd);
#else
    *a = tw_load_row(base, stride, index);
    *b = tw_load_row(base + 16, stride, index);
#endif
}

TW_INLINE void tw_store_row(float *const *to, tw_float row) {
#if defined(TW_X86) && TB_LANES == 8
    _mm256_storeu2_m128(to[1], to[0], row);
#elif defined(TW_X86) && TB_LANES == 16
    _mm256_storeu2_m128(to[1], to[0], _mm512_castps512_ps256(row));
    _mm256_storeu2_m128(to[3], to[2], _mm512_extractf32x8_ps(row, 1));
#else
    for (size_t group = 0; group < TB_LANES / 4; group++)
        memcpy(to[group], (const char *)&row + 16 * group, 16);
#endif
}

// Two rows that follow each other. On 16 lanes it pays to join each record's quads first.
TW_INLINE void tw_store_two_rows(float *const *to, tw_float a, tw_float b) {
#if defined(TW_X86) && TB_LANES == 16
    const tw_mask joined = {0, 1, 2, 3, 16, 17, 18, 19, 4, 5, 6, 7, 20, 21, 22, 23};
    const tw_float low = _mm512_permutex2var_ps(a, (__m512i)joined, b),
                   high = _mm512_permutex2var_ps(a, (__m512i)(joined + 8), b);
    _mm256_storeu_ps(to[0], _mm512_castps512_ps256(low));
    _mm256_storeu_ps(to[1], _mm512_extractf32x8_ps(low, 1));
    _mm256_storeu_ps(to[2], _mm512_castps512_ps256(high));
    _mm256_storeu_ps(to[3], _mm512_extractf32x8_ps(high, 1));
#else
    tw_store_row(to, a);
    float *next[TB_LANES / 4];
#pragma GCC unroll 4
    for (size_t group = 0; group < TB_LANES / 4; group++)
        next[group] = to[group] + 4;
    tw_store_row(next, b);
#endif
}

// Stores one row, or two that follow each other.
TW_INLINE void tw_store_quads(float *const *to, const tw_float *rows, int count) {
    if (count == 1)
        tw_store_row(to, rows[0]);
    else
        tw_store_two_rows(to, rows[0], rows[1]);
}

// A store may alias the index, so that is read first.
TW_INLINE void tw_store_rows(char *base, size_t stride, const int *index, const tw_float *rows, int count) {
    float *to[TB_LANES / 4];
#pragma GCC unroll 4
    for (ptrdiff_t group = 0; group < TB_LANES / 4; group++)
        to[group] = (float *)(base + stride * (size_t)index[4 * group]);
    tw_store_quads(to, rows, count);
}

TW_INLINE void tw_store_row_pairs(char *base, size_t stride, const int *index, tw_quad a, tw_quad b) {
    tw_store_rows(base, stride, index, (tw_float[]){a.v.x, b.v.x}, 2);
    tw_store_rows(base, stride, index + 1, (tw_float[]){a.v.y, b.v.y}, 2);
    tw_store_rows(base, stride, index + 2, (tw_float[]){a.v.z, b.v.z}, 2);
    tw_store_rows(base, stride, index + 3, (tw_float[]){a.w, b.w}, 2);
}
#endif

TW_INLINE tw_quad tw_gather(const char *base, size_t stride, const int *index) {
#if TB_LANES == 1
    float quad[4];
    memcpy(quad, base + stride * (size_t)index[0], sizeof quad);
    return (tw_quad){{{quad[0]}, {quad[1]}, {quad[2]}}, {quad[3]}};
#else
    return tw_transpose(tw_load_row(base, stride, index), tw_load_row(base, stride, index + 1),
                        tw_load_row(base, stride, index + 2), tw_load_row(base, stride, index + 3));
#endif
}

typedef struct {
    tw_quad first, second;
} tw_quad_pair;

// Two quads that follow each other in the records.
TW_INLINE tw_quad_pair tw_gather_pair(const char *base, size_t stride, const int *index) {
#if TB_LANES == 1
    return (tw_quad_pair){tw_gather(base, stride, index), tw_gather(base + 16, stride, index)};
#else
    tw_float a[4], b[4];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++)
        tw_load_two_rows(base, stride, index + k, &a[k], &b[k]);
    return (tw_quad_pair){tw_transpose(a[0], a[1], a[2], a[3]), tw_transpose(b[0], b[1], b[2], b[3])};
#endif
}

TW_INLINE void tw_scatter(char *base, size_t stride, const int *index, tw_quad quad) {
#if TB_LANES == 1
    memcpy(base + stride * (size_t)index[0], (float[]){quad.v.x[0], quad.v.y[0], quad.v.z[0], quad.w[0]}, 16);
#else
    tw_quad rows = tw_transpose(quad.v.x, quad.v.y, quad.v.z, quad.w);
    tw_store_rows(base, stride, index, &rows.v.x, 1);
    tw_store_rows(base, stride, index + 1, &rows.v.y, 1);
    tw_store_rows(base, stride, index + 2, &rows.v.z, 1);
    tw_store_rows(base, stride, index + 3, &rows.w, 1);
#endif
}

// Two quads that follow each other in the records.
TW_INLINE void tw_scatter_pair(char *base, size_t stride, const int *index, tw_quad first, tw_quad second) {
#if TB_LANES == 1
    tw_scatter(base, stride, index, first);
    tw_scatter(base + 16, stride, index, second);
#else
    tw_store_row_pairs(base, stride, index, tw_transpose(first.v.x, first.v.y, first.v.z, first.w),
                       tw_transpose(second.v.x, second.v.y, second.v.z, second.w));
#endif
}

// The same for two vectors, each followed by a float that nothing reads.
TW_INLINE void tw_scatter_vectors(char *base, size_t stride, const int *index, tw_vec3 first,
                                  tw_vec3 second) {
#if TB_LANES == 1
    tw_scatter_pair(base, stride, index, (tw_quad){first, first.z}, (tw_quad){second, second.z});
#else
    tw_store_row_pairs(base, stride, index, tw_transpose3(first), tw_transpose3(second));
#endif
}

// The four floats that start at `member` in records[index[lane]], for each lane.
#define TW_GATHER(records, index, member)                                                                    \
    tw_gather((const char *)(records) + offsetof(__typeof__(*(records)), member), sizeof *(records), (index))
#define TW_SCATTER(records, index, member, ...)                                                              \
    tw_scatter((char *)(records) + offsetof(__typeof__(*(records)), member), sizeof *(records), (index),     \
               (__VA_ARGS__))
#define TW_SCATTER_PAIR(records, index, member, ...)                                                         \
    tw_scatter_pair((char *)(records) + offsetof(__typeof__(*(records)), member), sizeof *(records),         \
                    (index), __VA_ARGS__)

#endif
