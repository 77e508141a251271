// Each intrinsic that x86's table has a rule for, and calls that pass vectors. NAME is the name of
// the table of functions, and OTHER that of the other compiler's.
#include <immintrin.h>
#include <stdarg.h>
#include <string.h>

struct input { unsigned char bytes[256]; float floats[64]; double doubles[64]; };

#define KEEP(e) { __auto_type kept = (e); memcpy(out, &kept, sizeof kept); out += sizeof kept; }

// Which NaN an operation on two of them gives is unspecified, so there are none.
#define INPUTS(M, N)                                                                                   \
  __m##N##i a = M##loadu_si##N((void *)in->bytes), b = M##loadu_si##N((void *)(in->bytes + 40));       \
  __m##N f = M##cvtepi32_ps(M##srai_epi32(a, 20)) / 8, g = M##cvtepi32_ps(M##srai_epi32(b, 29));       \
  __m##N##d d = M##cvtepi32_pd(low) / 64, e = M##cvtepi32_pd(_mm_srai_epi32(low, 29));                 \
  __m##N any = M##loadu_ps(in->floats);                                                                \
  __m##N##d some = M##loadu_pd(in->doubles);
#define COMMON __m128i low = _mm_loadu_si128((void *)(in->bytes + 80)), count = _mm_cvtsi32_si128(in->bytes[3] % 70);

#define PAIR(op) KEEP(op(a, b))
#define SHIFTS(M, op, lane) KEEP(M##op##_##lane(a, count)) KEEP(M##op##i_##lane(a, 5)) KEEP(M##op##i_##lane(a, 99)) KEEP(M##op##i_##lane(a, in->bytes[4] % 70))
#define FLOATS(M, op) KEEP(M##op##_ps(f, g)) KEEP(M##op##_pd(d, e))

#define EITHER_SIZE(M, N)                                                                                             \
  PAIR(M##madd_epi16) PAIR(M##sad_epu8) PAIR(M##avg_epu8) PAIR(M##avg_epu16) PAIR(M##mulhi_epi16) PAIR(M##mulhi_epu16) \
  PAIR(M##packs_epi16) PAIR(M##packs_epi32) PAIR(M##packus_epi16) PAIR(M##packus_epi32) PAIR(M##shuffle_epi8)          \
  PAIR(M##hadd_epi16) PAIR(M##hadd_epi32) PAIR(M##hadds_epi16) PAIR(M##hsub_epi16) PAIR(M##hsub_epi32)                 \
  PAIR(M##hsubs_epi16) PAIR(M##sign_epi8) PAIR(M##sign_epi16) PAIR(M##sign_epi32) PAIR(M##maddubs_epi16)               \
  PAIR(M##mulhrs_epi16) PAIR(M##mul_epu32) PAIR(M##mul_epi32) PAIR(M##testz_si##N) PAIR(M##testc_si##N)                \
  PAIR(M##testnzc_si##N) KEEP(M##testc_si##N(a, a & b)) KEEP(M##testz_si##N(a, ~a)) KEEP(M##mpsadbw_epu8(a, b, 0x2e))  \
  SHIFTS(M, sll, epi16) SHIFTS(M, sll, epi32) SHIFTS(M, sll, epi64) SHIFTS(M, sra, epi16) SHIFTS(M, sra, epi32)        \
  SHIFTS(M, srl, epi16) SHIFTS(M, srl, epi32) SHIFTS(M, srl, epi64)                                                    \
  FLOATS(M, addsub) FLOATS(M, hadd) FLOATS(M, hsub) KEEP(M##dp_ps(f, g, 0xb5))                                         \
  KEEP(M##min_ps(any, g)) KEEP(M##max_ps(g, any)) KEEP(M##min_pd(e, some)) KEEP(M##max_pd(some, e))                    \
  KEEP(M##rcp_ps(f)) KEEP(M##rsqrt_ps(f * f)) KEEP(M##round_ps(f, 9)) KEEP(M##round_pd(d, 2)) KEEP(M##cvtpd_ps(d))     \
  KEEP(M##cvtps_epi32(any)) KEEP(M##cvttps_epi32(any)) KEEP(M##cvtpd_epi32(some)) KEEP(M##cvttpd_epi32(some))          \
  KEEP(M##movemask_epi8(a)) KEEP(M##movemask_ps(any)) KEEP(M##movemask_pd(some)) KEEP(M##lddqu_si##N((void *)in))      \
  KEEP(M##blendv_epi8(a, b, a ^ b)) KEEP(M##blendv_ps(f, g, any)) KEEP(M##blendv_pd(d, e, some))

#define GATHERS(M, index, places)                                                                     \
  KEEP(M##index##gather_epi32((int *)in, places, 2)) KEEP(M##index##gather_ps(in->floats, places, 4))
#define WIDE_GATHERS(M, index, places)                                                                \
  KEEP(M##index##gather_epi64((long long *)in, places, 1)) KEEP(M##index##gather_pd(in->doubles, places, 8))

#define WITH_AVX2(M)                                                                                                   \
  PAIR(M##sllv_epi32) PAIR(M##sllv_epi64) PAIR(M##srlv_epi32) PAIR(M##srlv_epi64) PAIR(M##srav_epi32)                   \
  KEEP(M##permutevar_ps(f, a)) KEEP(M##permutevar_pd(d, a)) FLOATS(M, testz) FLOATS(M, testc) FLOATS(M, testnzc)        \
  KEEP(M##cmp_ps(any, g, _CMP_NGE_UQ)) KEEP(M##cmp_pd(some, e, _CMP_NEQ_OS)) KEEP(M##cvtps_ph(f, 3))                    \
  KEEP(M##cvtph_ps(low & _mm_set1_epi16(0xbfff))) KEEP(M##fmaddsub_ps(f, g, f)) KEEP(M##fmsubadd_pd(d, e, d))           \
  KEEP(M##maskload_ps(in->floats, a)) KEEP(M##maskload_pd(in->doubles, a))                                              \
  KEEP(M##maskload_epi32((int *)in, b)) KEEP(M##maskload_epi64((long long *)in, b))                                     \
  M##maskstore_ps((float *)out, a, f), M##maskstore_pd((double *)(out + 32), a, d), out += 64;                          \
  M##maskstore_epi32((int *)out, a, b), M##maskstore_epi64((long long *)(out + 32), b, a), out += 64;                   \
  GATHERS(M, i32, a & M##set1_epi32(31)) GATHERS(M, i64, a & 31) WIDE_GATHERS(M, i32, low & _mm_set1_epi32(31))         \
  WIDE_GATHERS(M, i64, a & 31) KEEP(M##mask_i32gather_epi32(a, (int *)in, b & M##set1_epi32(31), b, 4))

#define ORDERS(op, lane, x, y)                                                                            \
  KEEP(_mm_##op##eq_##lane(x, y)) KEEP(_mm_##op##lt_##lane(x, y)) KEEP(_mm_##op##le_##lane(x, y))         \
  KEEP(_mm_##op##gt_##lane(x, y)) KEEP(_mm_##op##ge_##lane(x, y)) KEEP(_mm_##op##neq_##lane(x, y))
#define STRINGS(letter) KEEP(_mm_cmpistr##letter(a, b, 0x0c)) KEEP(_mm_cmpestr##letter(a, in->bytes[1] % 20, b, in->bytes[2] % 20, 0x44))

static void narrow(const struct input *in, unsigned char *out) {
  COMMON INPUTS(_mm_, 128) EITHER_SIZE(_mm_, 128)
  ORDERS(comi, ss, any, g) ORDERS(ucomi, ss, any, g) ORDERS(comi, sd, some, e) ORDERS(ucomi, sd, some, e)
  ORDERS(cmp, ss, any, g) ORDERS(cmp, sd, some, e) ORDERS(cmp, ps, any, g)
  STRINGS(i) STRINGS(m) STRINGS(a) STRINGS(c) STRINGS(o) STRINGS(s) STRINGS(z)
  KEEP(_mm_min_ss(f, g)) KEEP(_mm_max_ss(f, g)) KEEP(_mm_min_sd(d, e)) KEEP(_mm_max_sd(d, e)) KEEP(_mm_cvtsd_ss(f, d))
  KEEP(_mm_rcp_ss(f)) KEEP(_mm_rsqrt_ss(f * f)) KEEP(_mm_round_ss(g, f, 10)) KEEP(_mm_round_sd(e, d, 3)) KEEP(_mm_dp_pd(d, e, 0x31))
  KEEP(_mm_cvtss_si32(any)) KEEP(_mm_cvtss_si64(any)) KEEP(_mm_cvtsd_si32(some)) KEEP(_mm_cvtsd_si64(some))
  KEEP(_mm_cvttss_si32(any)) KEEP(_mm_cvttss_si64(any)) KEEP(_mm_cvttsd_si32(some)) KEEP(_mm_cvttsd_si64(some))
  KEEP(_mm_insert_ps(f, g, 0x94)) KEEP(_mm_minpos_epu16(a))
  KEEP(_mm_crc32_u8(a[0], b[0])) KEEP(_mm_crc32_u16(a[0], b[0])) KEEP(_mm_crc32_u32(a[0], b[0])) KEEP(_mm_crc32_u64(a[0], b[0]))
  _mm_maskmoveu_si128(a, b, (char *)out), out += 16;
  _mm_setcsr(_mm_getcsr()), _mm_clflush(out), _mm_prefetch(out, _MM_HINT_NTA), _mm_sfence(), _mm_lfence(), _mm_mfence(), _mm_pause();
#ifdef __AVX2__
  WITH_AVX2(_mm_)
  KEEP(_pdep_u32(a[0], b[0])) KEEP(_pdep_u64(a[0], b[0])) KEEP(_pext_u32(a[0], b[0])) KEEP(_pext_u64(a[0], b[0]))
  KEEP(_bzhi_u32(a[0], b[0])) KEEP(_bzhi_u64(a[0], b[0])) KEEP(__bextr_u32(a[0], b[0])) KEEP(__bextr_u64(a[0], b[0]))
#endif
}

static void wide(const struct input *in, unsigned char *out) {
#ifdef __AVX2__
  COMMON INPUTS(_mm256_, 256) EITHER_SIZE(_mm256_, 256)
  _mm256_zeroupper();
  WITH_AVX2(_mm256_)
  _mm256_zeroall();
  PAIR(_mm256_permutevar8x32_epi32) KEEP(_mm256_permutevar8x32_ps(f, a))
#endif
}

#ifdef __AVX2__
typedef __m256i widest;
#else
typedef __m128i widest;
#endif
typedef float two_floats __attribute__((vector_size(8)));

#define JOIN(a, b) a##b
#define FIXED(compiler) JOIN(compiler, _fixed)
#define VARIADIC(compiler) JOIN(compiler, _variadic)
#define PARAMETERS widest a, double b, __m128 c, two_floats d, widest e, widest f, widest g, widest h, float i, widest j, __m128 k, unsigned char *out

widest FIXED(OTHER)(PARAMETERS);
widest FIXED(NAME)(PARAMETERS) {
  KEEP(a) KEEP(b) KEEP(c) KEEP(d) KEEP(e) KEEP(f) KEEP(g) KEEP(h) KEEP(i) KEEP(j) KEEP(k)
  return a + j;
}

// It names no parameter of 256 bits, which clang would pass on the stack.
void VARIADIC(OTHER)(unsigned char *out, ...);
void VARIADIC(NAME)(unsigned char *out, ...) {
  va_list rest;
  va_start(rest, out);
  KEEP(va_arg(rest, widest)) KEEP(va_arg(rest, __m128))
  va_end(rest);
}

static void calls(const struct input *in, unsigned char *out) {
  widest v[4];
  memcpy(v, in->bytes, sizeof v);
  __m128 x = _mm_loadu_ps(in->floats);
  KEEP(v[3] - FIXED(OTHER)(v[0], 1.5, x, (two_floats){x[1], x[2]}, v[1], v[2], v[3], ~v[0], 2.5f, ~v[1], -x, out + 32))
  VARIADIC(OTHER)(out + 512, ~v[2], x);
}

void (*const NAME[])(const struct input *, unsigned char *) = {narrow, wide, calls};
