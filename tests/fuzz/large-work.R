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

# Single precision, where these few bits are exact
saved <- options(gpuapply.precision = "single")
same_as_base(sapply(c(0.5, NA, 3), function(x) cumsum(x * 1:20)))
options(saved)
