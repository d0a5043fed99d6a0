// OpenCL C's types and functions in C++, as far as the routines use them. The build sets LANES, which is the number of
// doubles in a register, and so in a `double8`. No header is needed, and so no system's.

typedef __INT64_TYPE__ int64;
typedef __UINT64_TYPE__ ulong;
typedef __UINT32_TYPE__ uint;
typedef __UINT16_TYPE__ ushort;
typedef long long long_long;
#define long int64

typedef double double8 __attribute__((vector_size(8 * LANES)));
typedef decltype(double8{} < double8{}) long8;
// Generated code keeps all whole numbers in 64 bits.
typedef long8 int8;
struct uint8 { uint s0, s1, s2, s3, s4, s5, s6, s7; };

#define __global
#define __constant const
#define restrict __restrict

#define INFINITY __builtin_inf()
#define NAN __builtin_nan("")
#define DBL_EPSILON __DBL_EPSILON__
#define DBL_MAX __DBL_MAX__
#define DBL_MIN __DBL_MIN__
#define INT_MAX __INT_MAX__
#define LONG_MAX __INT64_MAX__
#define LONG_MIN (-LONG_MAX - 1)
#define M_LN10 2.30258509299404568402
#define M_LN2 0.69314718055994530942
#define M_LOG2E 1.44269504088896340736
#define M_PI 3.14159265358979323846
#define M_SQRT1_2 0.70710678118654752440

#define INLINE inline __attribute__((always_inline))
#define IN_LANES(Vector, value) \
  Vector result; \
  _Pragma("GCC unroll 8") for (int at = 0; at < LANES; at++) result[at] = value; \
  return result;

// Each thread has a twister's cache of its own.
template <class Cache> static thread_local Cache of_this_thread;
#define TWISTER_CACHE_OF(stream) (&of_this_thread<twister_cache>)

namespace {

// The build puts `filled<T>(x)` in the place of OpenCL's `(T)(x)`. Of a loop over lanes GCC makes a move for each.
template <class T, class X> INLINE T filled(X given) {
  if constexpr (sizeof(T) == 8) {
    return given;
  } else {
    T any{};
    __typeof__(any[0] + any[0]) x = given;
    if constexpr (LANES == 8) return T{x, x, x, x, x, x, x, x};
    else if constexpr (LANES == 4) return T{x, x, x, x};
    else return T{x, x};
  }
}
template <class T, class... Words> INLINE T filled(uint first, uint second, Words... words) { return {first, second, words...}; }

#define REINTERPRETS(T) template <class X> INLINE T as_##T(X x) { T it; __builtin_memcpy(&it, &x, sizeof it); return it; }
REINTERPRETS(int) REINTERPRETS(float) REINTERPRETS(double) REINTERPRETS(double8) REINTERPRETS(long8)
INLINE long as_long(double x) { long it; __builtin_memcpy(&it, &x, sizeof it); return it; }

INLINE double convert_double(long x) { return x; }
INLINE long convert_long(double x) { return x; }
INLINE double8 convert_double8(long8 x) { return __builtin_convertvector(x, double8); }
INLINE long8 convert_long8(double8 x) { return __builtin_convertvector(x, long8); }
INLINE long8 convert_long8(long8 x) { return x; }
template <class X> INLINE int8 convert_int8(X x) { return convert_long8(x); }
INLINE double8 vload8(int at, const double *from) { double8 it; __builtin_memcpy(&it, from + at * LANES, sizeof it); return it; }
INLINE void vstore8(double8 it, int at, double *to) { __builtin_memcpy(to + at * LANES, &it, sizeof it); }

template <class T> INLINE T min(T a, T b) { return b < a ? b : a; }
template <class T> INLINE T max(T a, T b) { return a < b ? b : a; }
template <class T> INLINE T clamp(T x, T low, T high) { return min(max(x, low), high); }
INLINE ulong abs(long x) { return x < 0 ? -(ulong)x : x; }
INLINE int clz(uint x) { return x ? __builtin_clz(x) : 32; }
INLINE int clz(ulong x) { return x ? __builtin_clzll(x) : 64; }
INLINE uint mul_hi(uint a, uint b) { return (ulong)a * b >> 32; }

INLINE bool isnan(double x) { return x != x; }
INLINE bool isinf(double x) { return __builtin_fabs(x) == INFINITY; }
INLINE bool isfinite(double x) { return __builtin_fabs(x) < INFINITY; }
INLINE bool isnormal(double x) { return __builtin_isnormal(x); }
INLINE int ilogb(double x) { return __builtin_ilogb(x); }
INLINE double ldexp(double x, int exponent) { return __builtin_ldexp(x, exponent); }
INLINE double fmin(double a, double b) { return b < a || a != a ? b : a; }
INLINE double fmax(double a, double b) { return a < b || a != a ? b : a; }
INLINE double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }

#define OF_ONE(name) inline double name(double x) { return __builtin_##name(x); }
#define OF_TWO(name) inline double name(double x, double y) { return __builtin_##name(x, y); }
OF_ONE(fabs) OF_ONE(floor) OF_ONE(ceil) OF_ONE(rint) OF_ONE(round) OF_ONE(sqrt) OF_ONE(log2) OF_ONE(log10)
OF_ONE(cos) OF_ONE(sin) OF_ONE(tan) OF_ONE(acos) OF_ONE(asin) OF_ONE(atan)
OF_ONE(cosh) OF_ONE(sinh) OF_ONE(tanh) OF_ONE(acosh) OF_ONE(asinh) OF_ONE(atanh)
OF_TWO(atan2) OF_TWO(copysign) OF_TWO(fmod)

INLINE double8 fabs(double8 x) { return as_double8(as_long8(x) & LONG_MAX); }

// A compiler does not always see that a loop over lanes is one instruction.
#if LANES == 8
typedef long_long long_longs __attribute__((vector_size(64)));
INLINE double8 fma(double8 a, double8 b, double8 c) { return __builtin_ia32_vfmaddpd512_mask(a, b, c, 255, 4); }
INLINE double8 floor(double8 x) { return __builtin_ia32_rndscalepd_mask(x, 9, x, 255, 4); }
INLINE double8 rint(double8 x) { return __builtin_ia32_rndscalepd_mask(x, 8, x, 255, 4); }
INLINE double8 sqrt(double8 x) { asm("vsqrtpd %0, %0" : "+v"(x)); return x; }
INLINE bool any_8(int8 mask) { return __builtin_ia32_cvtq2mask512((long_longs)mask); }
#elif LANES == 4
INLINE double8 fma(double8 a, double8 b, double8 c) { return __builtin_ia32_vfmaddpd256(a, b, c); }
INLINE double8 floor(double8 x) { return __builtin_ia32_roundpd256(x, 9); }
INLINE double8 rint(double8 x) { return __builtin_ia32_roundpd256(x, 8); }
INLINE double8 sqrt(double8 x) { return __builtin_ia32_sqrtpd256(x); }
INLINE bool any_8(int8 mask) { return __builtin_ia32_movmskpd256(as_double8(mask)); }
#else
INLINE double8 fma(double8 a, double8 b, double8 c) { IN_LANES(double8, fma(a[at], b[at], c[at])) }
INLINE double8 floor(double8 x) { IN_LANES(double8, floor(x[at])) }
INLINE double8 rint(double8 x) { IN_LANES(double8, rint(x[at])) }
INLINE double8 sqrt(double8 x) { IN_LANES(double8, sqrt(x[at])) }
INLINE bool any_8(int8 mask) { return mask[0] | mask[1]; }
#endif

// Generated code calls by one convention on all systems of a processor.
#if defined(_WIN32) && defined(__x86_64__)
template <auto routine, class Result, class... Parameters>
__attribute__((sysv_abi)) Result by_convention(Parameters... arguments) { return routine(arguments...); }
template <auto routine, class Result, class... Parameters>
constexpr auto address_of(Result (*)(Parameters...)) { return by_convention<routine, Result, Parameters...>; }
#define ADDRESS(routine) (void *)address_of<routine>(routine)
#else
#define ADDRESS(routine) (void *)routine
#endif

}
