// The constants of `any_width/elementary.cl`. Each polynomial is a least-squares fit at Chebyshev's points. Its small
// terms have 21 bits, which a GPU's instruction can hold, and the others were fitted again after each rounding.

#define WHOLE_BITS 0x1.8p52

#define ROUGH_LOG2E 0x1.71547p0

#define EXPONENT_BITS 0x7FF0000000000000L

// The normal tail and density are subnormal from a little beyond this.
#define NORMAL_SUBNORMAL_FROM 37.5

// Where the tail is the least double, and R's ends.
#define NORMAL_TAIL_UP_TO 38.4674

// Where exp(-z^2 / 2) is twice the least double, and R's density ends.
#define NORMAL_DENSITY_UP_TO 38.568041815493338

// (exp(r) - 1 - r) / r^2, for |r| up to log(2) / 2.
__constant double EXP_REMAINDER[11] = {
  0.5, 0.16666666666666705, 0.04166666666666666, 0.008333333333307436, 0.001388888888888462, 0.00019841269906821022,
  2.4801587334972644e-05, 0x1.71ddfp-19, 0x1.27e4dp-22, 0x1.af604p-26, 0x1.1f8bep-29};

// (2 atanh(s) - 2 s) / s^3 in powers of s^2, for |s| up to 3 - sqrt(8).
__constant double ATANH_REMAINDER[7] = {
  0.6666666666666765, 0.3999999999931138, 0.28571428753692574, 0.22222198031438983, 0x1.74665p-3, 0x1.39a0dp-3,
  0x1.2f0ep-3};

// The area above z, times (z + 5) exp(z^2 / 2), in powers of (z - 5) / (z + 5), for z up to 38.6.
__constant double NORMAL_TAIL_RATIO[21] = {
  0.7691930497500629, -0.6653825028900551, 0.49530561597000583, -0.3135331566714524, 0.1650203661688877,
  -0.06911863870214227, 0.020795066828705553, -0.0029933768234166086, -0.000797869680052952, 0.0005448994162571927,
  -5.9374128807074345e-05, -4.9764109511638784e-05, 1.667558806691879e-05, 0x1.0b539p-18, -0x1.72027p-19,
  -0x1.6baf2p-22, 0x1.bec29p-22, 0x1.6120dp-25, -0x1.c4de2p-25, -0x1.98b7fp-28, 0x1.a75bdp-29};
