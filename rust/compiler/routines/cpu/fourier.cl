// The fast transform of ir/fourier.rs, with its bits.

#define COMBINE(Number, load, store) \
  Number x = load(re + from + offset), y = load(im + from + offset); \
  for (long q = 1, turn = 0, at = from + offset + stride; q < radix; q++, at += stride) { \
    turn += to - (turn + to >= n ? n : 0); \
    x += load(re + at) * cosines[turn] - load(im + at) * sines[turn]; \
    y += load(re + at) * sines[turn] + load(im + at) * cosines[turn]; \
  } \
  store(x, next_re + to + offset); \
  store(y, next_im + to + offset);

#define LOAD_ONE(from) *(from)

#define STORE_ONE(value, to) *(to) = value

#define LOAD_VECTOR(from) vload8(0, from)

#define STORE_VECTOR(value, to) vstore8(value, 0, to)

__attribute__((always_inline)) inline
void fourier_stage(const double *re, const double *im, const double *cosines, const double *sines, double *next_re,
                   double *next_im, const volatile int *interrupt, long n, long stride, int radix) {
  for (long to = 0, from = 0; to < n && !*interrupt; to += stride, from += stride * radix) {
    from = from == n ? 0 : from;
    long offset = 0;
    for (; offset + LANES <= stride; offset += LANES) { COMBINE(double8, LOAD_VECTOR, STORE_VECTOR) }
    for (; offset < stride; offset++) { COMBINE(double, LOAD_ONE, STORE_ONE) }
  }
}

void cpu_fourier(__global const double *re, __global const double *im, __global const double *cosines,
                 __global const double *sines, __global double *out_re, __global double *out_im, __global double *spare_re,
                 __global double *spare_im, __global const volatile int *interrupt, int n) {
  for (int stride = n, radix = 2; stride > 1;) {
    while (stride % radix != 0) radix++;
    stride /= radix;
    double *next_re = re == out_re ? spare_re : out_re, *next_im = re == out_re ? spare_im : out_im;
    if (radix == 2) fourier_stage(re, im, cosines, sines, next_re, next_im, interrupt, n, stride, 2);
    else fourier_stage(re, im, cosines, sines, next_re, next_im, interrupt, n, stride, radix);
    re = next_re, im = next_im;
  }
  for (int at = 0; at < n && re != out_re; at++) out_re[at] = re[at], out_im[at] = im[at];
}
