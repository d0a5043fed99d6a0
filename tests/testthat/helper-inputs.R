# Items that the library's tests share: each list holds one type, in awkward lengths and values.
awkward_doubles <- list(c(3, -1.5, 4, -1.5, 5, 9, 2), c(2, NA, 7, 2, -Inf), c(1, NaN, 0, 8), 2.5, numeric(0), c(6, 6))
awkward_integers <- list(c(3L, 1L, 4L, 1L, 5L, 9L), c(2L, NA, 7L, 2L, NA), 4L, integer(0), c(5L, 2L, 3L))
awkward_logicals <- list(c(TRUE, FALSE, TRUE, TRUE), c(NA, TRUE, FALSE), FALSE, logical(0))
named_doubles <- list(c(a = 2, b = -1, c = 2, d = 7), c(e = 1, f = NA, g = 0), c(h = 5))
awkward_vectors <- list(awkward_doubles, awkward_integers, named_doubles)

plain_matrices <- list(matrix(c(2, 7, 1, 8, 2.5, 8, 1, 9, 3, 0, 4, 6), 4), matrix(c(5, NA, 1, 4, 2, 2, 9, 7, 0:3), 4))
labelled_matrices <- lapply(list(1:12, c(4L, 9L, 2L, 2L, 7L, 1L, 8L, 0L, 3L, 5L, 5L, 6L)), function(values) {
  matrix(values, 4, dimnames = list(site = c("n", "s", "e", "w"), year = c("y1", "y2", "y3")))
})
awkward_matrices <- list(plain_matrices, labelled_matrices)

# Files share a process, so one that draws must not inherit a state, or a kind of generator.
local_usual_seed <- function(frame = parent.frame()) {
  withr::local_seed(1, frame, .rng_kind = "default", .rng_normal_kind = "default", .rng_sample_kind = "default")
}
