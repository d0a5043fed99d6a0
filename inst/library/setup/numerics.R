# What the running R does where its versions and platforms differ in their numbers.

# Whether an infinite value at an end of the interval counts as the largest double.
.uniroot_bounds_its_ends <- function() {
  root <- function(f.lower) uniroot(function(x) 1 - 1 / x, c(0, 5), f.lower = f.lower)$root
  root(-Inf) == root(-.Machine$double.xmax)
}

# A little below the least area that pnorm() gives. Older versions of R end at the subnormal numbers.
.least_normal_tail <- function() {
  ends <- c(37, 39)
  for (halving in 1:50) ends[1L + (pnorm(-mean(ends)) == 0)] <- mean(ends)
  pnorm(-ends[1L]) * (1 - 1e-13)
}

.long_double_digits <- function() if (is.null(.Machine$longdouble.digits)) 53L else .Machine$longdouble.digits

# R's values of the function that a routine stands for, for the p-values that end items.
.call_routine <- function(name, ...) as.double(.routine_in_r(sub("^r_", "", name))(...))

# The fields of a family, with NA for each that is code.
.plain_family_fields <- function(name) {
  lapply(unclass(getExportedValue("stats", name)()), function(field) if (is.atomic(field)) field else NA)
}

# Whether the p-values of ks.test() are one less a lower tail, which loses the small ones.
.exact_smirnov_is_complement <- function() abs(ks.test(1:40, 41:80)$p.value - 2 / choose(80, 40)) > 1e-30

.limiting_smirnov_is_complement <- function() ks.test(1:50, 51:100, exact = FALSE)$p.value == 0

.kolmogorov_is_complement <- function() ks.test(1:30 / 1000, punif, alternative = "greater")$p.value == 0

# With ties the two one-sided tests have different laws, and older versions of R take that of "greater" for both.
.smirnov_heeds_its_side <- function() ks.test(c(1, 2, 2, 3, 3), c(1, 1, 2), alternative = "less")$p.value > 0.25

# How many knots smooth.spline() takes for each number of distinct values.
.spline_knot_counts <- function(most) vapply(seq_len(most), stats::.nknots.smspl, 0)

.powers_of_ten <- function(lowest, highest) 10^as.double(lowest:highest)
