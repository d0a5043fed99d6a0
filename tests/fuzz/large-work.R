# The schedules and algorithms that only large work gets, at the least sizes that reach them. For Oclgrind.

explained <- function(call) {
  saved <- options(gpuapply.device = "Oclgrind")
  on.exit(options(saved))
  eval(bquote(gpuapply::gpuExplain(.(substitute(call)))), parent.frame())
}

# One item over several groups
long <- matrix(seq_len(30001) %% 977 / 4)
summarise <- function(v) c(sum(v / (v + 1) > 0.5), which.min(sqrt(v + 1) / (v + 2)))
stopifnot(any(grepl("groups", explained(gpuapply::gpuApply(long, 2, summarise))$schedule)))
same_as_base(apply(long, 2, summarise))

# The first places of a sort, for many items
short <- matrix((seq_len(4096 * 3) * 7) %% 11, 4096)
same_as_base(apply(short, 1, function(v) order(v)[1:2]))

# Turns that overlap, with a last batch that is not full
values <- seq_len(1100) %% 17 / 4
gathered <- function(k) {
  places <- (seq_len(1100) * k) %% 1103L + 1L
  c(values[places], tabulate(places %% 12L + 1L, 12L), sum(values[places], na.rm = TRUE))
}
stopifnot(any(grepl("#pragma unroll 1\n", explained(gpuapply::gpuSapply(2:3, gathered))$source, fixed = TRUE)))
same_as_base(sapply(2:3, gathered))

# Algebra that many groups share, with panels and tiles that are not full
saved <- options(gpuapply.lanes = 256)
algebra <- function(k) {
  a <- matrix(sqrt((seq_len(19 * 19)^2 * k) %% 101), 19)
  list(solve(a + diag(19) / 2, a[, 1:9]), chol(tcrossprod(a) + diag(19)))
}
stopifnot(sum(grepl("many groups share", explained(gpuapply::gpuLapply(2:3, algebra))$schedule)) == 7)
same_as_base(lapply(2:3, algebra))
options(saved)

# Single precision, where these few bits are exact
saved <- options(gpuapply.precision = "single")
same_as_base(sapply(c(0.5, NA, 3), function(x) cumsum(x * 1:20)))
options(saved)

# The terms of a loop's turns, in tiles of which the last is not full
saved <- options(gpuapply.lanes = 32)
in_order <- function(v) {
  total <- 0
  for (term in v) total <- total / 2 + sqrt(term)
  total
}
stopifnot(any(grepl("[256];", explained(gpuapply::gpuApply(matrix(values), 2, in_order))$source, fixed = TRUE)))
same_as_base(apply(matrix(values), 2, in_order))
options(saved)
