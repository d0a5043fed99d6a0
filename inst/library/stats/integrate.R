# Integration. It is adaptive Gauss-Kronrod quadrature with extrapolation, the QAGS and QAGI of Piessens and others,
# QUADPACK, 1983.

class_entry(integrate, pure_methods)

# A rule on [-1, 1] from its centre and its positive nodes, in the order in which R passes them to the integrand.
.symmetric_rule <- function(nodes, kronrod, gauss) {
  both_sides <- function(weights) c(weights[1L], rep(weights[-1L], each = 2L))
  list(nodes = c(0, rep(nodes, each = 2L) * c(-1, 1)), kronrod = both_sides(kronrod), gauss = both_sides(gauss))
}

.kronrod_21 <- function() {
  .symmetric_rule(
    c(0.97390652851717172008, 0.86506336668898451073, 0.67940956829902440623, 0.43339539412924719080,
      0.14887433898163121088, 0.99565716302580808074, 0.93015749135570822600, 0.78081772658641689706,
      0.56275713466860468334, 0.29439286270146019813),
    c(0.14944555400291690566, 0.03255816230796472748, 0.07503967481091995277, 0.10938715880229764190,
      0.13470921731147332593, 0.14773910490133849137, 0.01169463886737187428, 0.05475589657435199603,
      0.09312545458369760554, 0.12349197626206585108, 0.14277593857706008080),
    c(0, 0.06667134430868813759, 0.14945134915058059315, 0.21908636251598204400, 0.26926671930999635509,
      0.29552422471475287017, 0, 0, 0, 0, 0)
  )
}

.kronrod_15 <- function() {
  .symmetric_rule(
    c(0.99145537112081263921, 0.94910791234275852453, 0.86486442335976907279, 0.74153118559939443986,
      0.58608723546769113029, 0.40584515137739716691, 0.20778495500789846760),
    c(0.20948214108472782801, 0.02293532201052922496, 0.06309209262997855329, 0.10479001032225018384,
      0.14065325971552591875, 0.16900472663926790283, 0.19035057806478540991, 0.20443294007529889241),
    c(0.41795918367346938776, 0, 0.12948496616886969327, 0, 0.27970539148927666790, 0, 0.38183005050511894495, 0)
  )
}

# The integral over one piece, with its error. `mass` is that of abs(f), and `spread` that of abs(f - its mean).
.integrate_piece <- function(integrand, rule, from, to) {
  half <- (to - from) / 2
  heights <- integrand((from + to) / 2 + half * rule$nodes)
  kronrod <- .dot(rule$kronrod, heights)
  mass <- .dot(rule$kronrod, abs(heights)) * abs(half)
  spread <- .dot(rule$kronrod, abs(heights - kronrod / 2)) * abs(half)
  error <- abs((kronrod - .dot(rule$gauss, heights)) * half)
  if (spread != 0 && error != 0) error <- spread * min(1, (200 * error / spread)^1.5)
  if (mass > 2^-1022 / (50 * 2^-52)) error <- max(error, 50 * 2^-52 * mass)
  c(area = kronrod * half, error = error, mass = mass, spread = spread)
}

# Adds `term` to the sequence whose limit is sought. `table` holds the last diagonal of Wynn's epsilon table in its
# first `size` places, and `recent` the last three limits, whose scatter gives the error.
.epsilon_step <- function(state, term) {
  table <- state$table
  full <- size <- state$size + 1L
  columns <- (size - 1L) %/% 2L
  table[size + 2L] <- limit <- term
  table[size] <- least_error <- .Machine$double.xmax
  close <- function(a, b) abs(a - b) <= max(abs(a), abs(b)) * 2^-52
  for (column in seq_len(columns)) {
    k <- full - 2L * (column - 1L)
    older <- table[k - 2L]
    middle <- table[k - 1L]
    newer <- table[k + 2L]
    if (close(newer, middle) && close(middle, older)) {
      error <- max(abs(newer - middle) + abs(middle - older), 5 * 2^-52 * abs(newer))
      return(list(table = table, size = size, recent = state$recent, limit = newer, error = error))
    }
    across <- table[k]
    table[k] <- middle
    inverse <- 1 / (middle - across) + 1 / (newer - middle) - 1 / (middle - older)
    irregular <- column > 1L && close(middle, across) || close(newer, middle) || close(middle, older)
    if (irregular || abs(inverse * middle) <= 1e-4) {
      size <- 2L * column - 1L
      break
    }
    table[k] <- middle + 1 / inverse
    error <- abs(newer - middle) + abs(table[k] - newer) + abs(middle - older)
    if (error <= least_error) {
      least_error <- error
      limit <- table[k]
    }
  }
  if (size == 50L) size <- 49L
  shifted <- .tabulate(52L, function(i) if (i <= full && (full - i) %% 2L == 0L) table[i + 2L] else table[i])
  list(
    table = .tabulate(52L, function(i) if (i <= size) shifted[i + full - size] else shifted[i]),
    size = size,
    recent = c(state$recent[-1L], limit),
    limit = limit,
    error = max(sum(abs(limit - state$recent)), 5 * 2^-52 * abs(limit))
  )
}

# Whether the extrapolated limit is too far from the sum over the pieces to be believed. Each is c(value, error).
.seems_divergent <- function(total, limit, whole) {
  cancels <- abs(whole[["area"]]) < (1 - 50 * 2^-52) * whole[["mass"]] &&
    max(abs(limit[1L]), abs(total[1L])) <= 0.01 * whole[["mass"]]
  ratio <- limit[1L] / total[1L]
  !cancels && (total[2L] > abs(total[1L]) || ratio < 0.01 || ratio > 100)
}

# Halves the piece with the largest error. When that is among the smallest pieces, it first refines the larger ones,
# and then takes the sum as the next term to extrapolate from.
.adaptive_quadrature <- function(measure, from, to, most, tolerance) {
  starts <- ends <- areas <- errors <- rep(0, most)
  starts[1L] <- from
  ends[1L] <- to
  whole <- piece <- first <- c(area = 0, error = 0, mass = 0, spread = 0)
  wynn <- list(table = rep(0, 52L), size = 2L, recent = rep(Inf, 3L), limit = 0, error = Inf)
  total <- c(0, 0)
  limit <- c(0, Inf)
  small <- abs(to - from) * 0.375
  large_error <- target <- 0
  # How often halving has not helped: before and during extrapolation, and by making the error grow.
  stalls <- c(0L, 0L, 0L)
  count <- worst <- 1L
  failures <- 0L
  refining <- second_half <- failed <- FALSE
  repeat {
    middle <- (starts[worst] + ends[worst]) / 2
    reaches_end <- second_half || count == 1L
    piece <- measure(if (second_half) middle else starts[worst], if (reaches_end) ends[worst] else middle)
    if (count == 1L) {
      whole <- piece
      areas[1L] <- wynn$table[1L] <- total[1L] <- piece[["area"]]
      errors[1L] <- total[2L] <- piece[["error"]]
      enough <- total[2L] <= tolerance(total[1L])
      failed <- most == 1L || !enough && total[2L] <= 100 * 2^-52 * piece[["mass"]]
      if (failed || enough && total[2L] != piece[["spread"]] || total[2L] == 0) break
      count <- 2L
      next
    }
    second_half <- !second_half
    if (second_half) {
      first <- piece
      next
    }
    halves <- c(first[["area"]] + piece[["area"]], first[["error"]] + piece[["error"]])
    total <- total + halves - c(areas[worst], errors[worst])
    if (first[["error"]] != first[["spread"]] && piece[["error"]] != piece[["spread"]]) {
      stalled <- abs(areas[worst] - halves[1L]) <= 1e-5 * abs(halves[1L]) && halves[2L] >= 0.99 * errors[worst]
      stalls <- stalls + c(stalled && !refining, stalled && refining, count > 10L && halves[2L] > errors[worst])
    }
    is_point <- max(abs(starts[worst]), abs(ends[worst])) <= (1 + 100 * 2^-52) * (abs(middle) + 1000 * 2^-1022)
    failed <- count == most || is_point || stalls[1L] + stalls[2L] >= 10L || stalls[3L] >= 20L
    large_error <- large_error - errors[worst] + if (abs(middle - starts[worst]) > small) halves[2L] else 0
    ends[count] <- ends[worst]
    starts[count] <- ends[worst] <- middle
    areas[c(worst, count)] <- c(first[["area"]], piece[["area"]])
    errors[c(worst, count)] <- c(first[["error"]], piece[["error"]])
    if (total[2L] <= tolerance(total[1L])) limit[2L] <- Inf
    if (total[2L] <= tolerance(total[1L]) || failed) break
    worst <- which.max(errors)
    large <- abs(ends - starts) > small
    if (count == 2L) {
      large_error <- total[2L]
      target <- tolerance(total[1L])
      wynn$table[2L] <- total[1L]
    } else if (wynn$size > 1L && (refining || !large[worst])) {
      candidate <- which.max(errors * large)
      refining <- stalls[2L] < 5L && large_error > target && large[candidate] &&
        sum(errors > errors[candidate]) < most + 3L - count
      if (refining) {
        worst <- candidate
      } else {
        wynn <- .outlined(.epsilon_step, wynn, total[1L])
        failures <- failures + 1L
        failed <- failures > 5L && limit[2L] < 1e-3 * total[2L]
        if (wynn$error < limit[2L]) {
          failures <- 0L
          limit <- c(wynn$limit, wynn$error)
          target <- tolerance(limit[1L])
        }
        if (failures == 0L && limit[2L] <= target || failed) break
        small <- small / 2
        large_error <- total[2L]
      }
    }
    count <- count + 1L
  }
  if (limit[2L] == Inf) return(list(estimate = total, count = count, failed = failed))
  list(estimate = limit, count = count, failed = failed || stalls[2L] >= 5L || .seems_divergent(total, limit, whole))
}

entry(integrate, solver,
  example(integrate(sin, 0, p)$value),
  probe(counts,
    integrate(function(t) exp(-x * t^2), 0, Inf)$value, integrate(function(t) sqrt(t * x), 0, 1)$subdivisions
  )
)
integrate <- function(f, lower, upper, ..., subdivisions = 100L, rel.tol = .Machine$double.eps^0.25, abs.tol = rel.tol,
                      stop.on.error = TRUE, keep.xy = FALSE, aux = NULL) {
  if (subdivisions < 1L || abs.tol <= 0 && rel.tol < 50 * 2^-52) stop("invalid parameter values")
  if (is.list(lower) || is.list(upper)) .left_to_r("a limit is a list")
  if (length(lower) != 1L || length(upper) != 1L || is.na(lower) || is.na(upper)) stop("a limit is NA or NaN")
  lower <- as.double(lower)
  upper <- as.double(upper)
  finite <- .usually(.decided(is.finite(lower)) && .decided(is.finite(upper)))
  whole_line <- !finite && .decided(!is.finite(lower)) && .decided(!is.finite(upper))
  heights <- function(x) {
    values <- f(x, ...)
    if (length(values) != length(x) || !is.numeric(values)) stop("evaluation of function gives a wrong result")
    if (!all(is.finite(values))) stop("non-finite function value")
    as.double(values)
  }
  # An infinite range is mapped onto (0, 1].
  integrand <- function(t) {
    x <- if (finite) t else if (whole_line) (1 - t) / t else if (is.finite(lower)) lower + (1 - t) / t else
      upper - (1 - t) / t
    values <- heights(x)
    if (whole_line) values <- values + heights(-x)
    if (finite) values else values / t / t
  }
  rule <- if (finite) .kronrod_21() else .kronrod_15()
  found <- .adaptive_quadrature(
    function(from, to) .integrate_piece(integrand, rule, from, to),
    if (finite) lower else 0, if (finite) upper else 1, as.integer(subdivisions),
    function(area) max(abs.tol, rel.tol * abs(area))
  )
  if (found$failed) {
    if (stop.on.error) stop("the integral was not found to the tolerance")
    # No tolerance holds, so rounding errors decide the value and the reason.
    .left_to_r("an integral is not found to the tolerance")
  }
  .with_class(list(
    value = found$estimate[1L],
    abs.error = found$estimate[2L],
    subdivisions = found$count,
    message = "OK",
    call = .refused_field("call")
  ), "integrate")
}
