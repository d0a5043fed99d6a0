// A probability, as the smaller of its two tails: the one that has the digits.
typedef struct { double log_area; int lower_tail; } tail_target;

tail_target smaller_tail(double p, int lower_tail, int log_p) {
  int same_tail = !exceeds_half(p, log_p);
  tail_target target = {log_probability(p, same_tail, log_p), same_tail == !!lower_tail};
  return target;
}

// The target's standard normal quantile, near enough to start a search from.
double rough_normal_quantile(tail_target target) {
  double z = normal_tail_quantile(fmax(target.log_area, -729.0));
  return target.lower_tail ? -z : z;
}

// Newton's method on the log of a tail_area against log t. That curve is concave for the gamma and the beta
// distribution, so the method converges from any start. `reach` only spares it the way back from a wild step.
typedef struct { double t, reach; } newton_search;

#define NEWTON_TURNS 1000

// Starts as if log t were normal.
newton_search newton_start(tail_target target, double centre, double log_deviation) {
  double t = centre * exp(fmin(fmax(rough_normal_quantile(target) * log_deviation, -2.0), 2.0));
  newton_search search = {fmin(fmax(t, DBL_MIN), DBL_MAX), 2};
  return search;
}

// Moves on from the tail at search->t, and says whether that was the last step.
int newton_advance(newton_search *search, tail_target target, tail_area tail) {
  double miss = target.log_area - tail.log_area, step = (target.lower_tail ? miss : -miss) / tail.slope;
  if (isnan(step)) step = (miss > 0) == target.lower_tail ? INFINITY : -INFINITY;
  int out_of_range = search->t == (step < 0 ? DBL_MIN : DBL_MAX);
  if (fabs(step) > search->reach && !out_of_range) {
    step = copysign(search->reach, step);
    search->reach = fmin(2 * search->reach, 256.0);
  }
  search->t *= exp(step);
  if (out_of_range) return 1;
  search->t = fmin(fmax(search->t, DBL_MIN), DBL_MAX);
  return fabs(step) < 2 * DBL_EPSILON || (fabs(step) < 1e-8 && fabs(miss) < -1e-8 * target.log_area);
}

// The quantile of the gamma distribution with finite shape a > 0.
__attribute__((noinline)) double gamma_quantile(double a, tail_target target) {
  newton_search search = newton_start(target, a, 1 / sqrt(a));
  for (int turn = 0; turn < NEWTON_TURNS; turn++) {
    if (newton_advance(&search, target, incomplete_gamma(a, search.t, target.lower_tail))) break;
  }
  return search.t;
}

// x / (1 - x) at the quantile x of the beta distribution with finite a, b > 0.
__attribute__((noinline)) double beta_quantile_odds(double a, double b, tail_target target) {
  newton_search search = newton_start(target, a / b, sqrt(1 / a + 1 / b));
  for (int turn = 0; turn < NEWTON_TURNS; turn++) {
    if (newton_advance(&search, target, incomplete_beta(a, b, split_in_ratio(search.t, 1), target.lower_tail))) break;
  }
  return search.t;
}

// The search for the least count whose lower tail reaches a target. The answer lies in (below, reached]. Probes
// stride away from a guess, twice as far each time, until they bracket it; then they bisect.
// A probe whose log tail is within `blur` of the target could be on either side of it in R.
typedef struct { tail_target target; double below, reached, probe, stride, blur; } count_search;

// Enough to stride over all counts and bisect back.
#define COUNT_SEARCH_TURNS 100

count_search count_search_start(double p, int lower_tail, int log_p, double mean, double deviation, double lowest,
                                double highest) {
  tail_target target = smaller_tail(p, lower_tail, log_p);
  double z = rough_normal_quantile(target);
  double guess = fmax(fmin(rint(mean + deviation * z), fmin(highest - 1, DBL_MAX)), lowest);
  double blur = 1e-12 + 4e-15 * (fabs(z) * fmin(deviation, 1e4) - target.log_area);
  if (!log_p && p > 0.5) blur += 64 * DBL_EPSILON / (1 - p);
  int is_far = target.log_area < -400 || blur > 0.01 || !(guess < 1e12);
  count_search search = {target, lowest - 1, highest, guess, 1, is_far ? INFINITY : blur};
  return search;
}

// Moves on from the log of the target's tail at search->probe, and says whether search->reached is the answer.
int count_search_advance(count_search *search, double log_area) {
  if (!(fabs(log_area - search->target.log_area) > search->blur) || search->probe > 1e13) {
    search->reached = LEFT_TO_R;
    return 1;
  }
  int reached = search->target.lower_tail ? log_area >= search->target.log_area : log_area <= search->target.log_area;
  if (reached) search->reached = search->probe;
  else search->below = search->probe;
  double middle = floor(0.5 * search->below + 0.5 * search->reached);
  search->probe = reached ? fmax(search->probe - search->stride, middle) : fmin(search->probe + search->stride, middle);
  search->stride *= 2;
  return !(search->probe > search->below && search->probe < search->reached);
}
