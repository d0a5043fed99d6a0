# R's own function for each OpenCL C routine. The IR interpreter, which only tests use, has them stand in.

.routines_in_r <- new.env()

# The routine's value, and then for a generator the six words of its next state.
.stand_in <- function(name, operands, words) {
  if (name == "r_seed_twister") return(c(0, if (is.na(operands)) words else c(-1, operands, 624, 0, 0, 0)))
  if (is.null(.routines_in_r[[name]])) .routines_in_r[[name]] <- .routine_in_r(sub("^r_", "", name))
  routine <- .routines_in_r[[name]]
  if (length(words) == 0L) return(.na_if_imprecise(as.double(do.call(routine, as.list(operands)))))
  workspace <- globalenv()
  if (is.null(workspace$.Random.seed)) set.seed(NULL)
  saved <- workspace$.Random.seed
  on.exit(workspace$.Random.seed <- saved)
  if (identical(words[[1L]], -1) && name != "r_seed_lecuyer") return(.draw_from_twister(routine, operands, words))
  workspace$.Random.seed <- c(10407L, as.integer(words))
  value <- do.call(routine, as.list(c(1, operands)))
  c(if (is.na(value)) NaN else value, workspace$.Random.seed[-1L])
}

# One draw takes fewer words than a twister holds.
.draw_from_twister <- function(routine, operands, words) {
  set.seed(words[[2L]], "Mersenne-Twister")
  runif(words[[3L]] - 624)
  before <- globalenv()$.Random.seed[[2L]]
  value <- do.call(routine, as.list(c(1, operands)))
  words[[3L]] <- words[[3L]] + (globalenv()$.Random.seed[[2L]] - before) %% 624
  c(if (is.na(value)) NaN else value, words)
}

# A routine gives NA where R warns of anything but NaN, so that the item is replayed.
.na_if_imprecise <- function(code) {
  warned <- FALSE
  value <- withCallingHandlers(code, warning = function(condition) warned <<- TRUE)
  if (warned && !is.nan(value)) NA_real_ else value
}

# A routine takes the leading arguments of the function that it is named after, but for these.
.routine_in_r <- function(name) {
  without <- function(skipped, name) {
    original <- get(name)
    used <- setdiff(names(formals(original)), skipped)
    function(...) do.call(original, setNames(list(...), used[seq_len(...length())]))
  }
  switch(
    name,
    modulo = `%%`, floor_divide = `%/%`, power = `^`,
    index = function(count, n) if (isTRUE(n >= 1 && n <= 2^52)) sample.int(n, 1L) - 1 else NaN,
    place = function(count, n) if (n >= 1) sample.int(n, 1L) else 1L,
    seed_lecuyer = function(count, seed) c(set.seed(seed, "L'Ecuyer-CMRG"), 0),
    rchisq_noncentral = rchisq,
    dexp = , pexp = , qexp = , rexp = function(x, scale, ...) get(name)(x, 1 / scale, ...),
    dgamma = , pgamma = , qgamma = , rgamma = without("rate", name),
    dnbinom_mu = , pnbinom_mu = , qnbinom_mu = , rnbinom_mu = without("prob", sub("_mu$", "", name)),
    if (is.primitive(get(name))) get(name) else without(c("ncp", "mu"), name)
  )
}
