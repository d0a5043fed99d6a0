# A data frame with a column of each common type, for the tests of its verbs.

mixed_frame <- data.frame(
  g = c("b", "a", "b", NA, "a", "B"), h = factor(c("y", "x", "x", "y", "x", "x"), c("z", "y", "x")),
  k = c(10, 9, 10, 2.5, 9, 9), y = c(1, NA, 3, 4, 5, 2), z = 1:6, l = c(TRUE, FALSE, TRUE, TRUE, FALSE, FALSE)
)

resampled <- function(n = 20, from = mixed_frame) from[sample(nrow(from), n, TRUE), ]

# Each expression of `x` has a kernel of its own, and may draw.
expect_draws_as_base <- function(items, ...) {
  for (code in as.list(substitute(list(...)))[-1L]) {
    expect_agreement(bquote(lapply(.(items), function(x) .(code))), parent.frame(), corpus_case(random = TRUE))
  }
}
