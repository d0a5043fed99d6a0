local_quick_builds()

test_that("apply calls over vectors simplify and name as in R", {
  for (inputs in awkward_vectors) {
    expect_same_as_base(lapply(inputs, function(x) {
      list(
        sapply(x, function(e) e * 2L), sapply(x, function(e) c(lo = e, hi = e + 1L)), sapply(seq_along(x), seq_len),
        vapply(x, is.na, 0), vapply(x, function(e) c(e, 1L), c(a = 0, b = 0)), mapply(function(a, b) a - b, x, rev(x)),
        Map(`+`, x, seq_along(x)), Reduce(`+`, x, 0), Reduce(`-`, x, 1, right = TRUE, accumulate = TRUE),
        Filter(Negate(is.na), x), Position(is.na, x), Find(is.na, x)
      )
    }))
  }
})

test_that("vapply holds results to its template", {
  expect_same_as_base(lapply(1:2, function(n) vapply(1:2, function(i) seq_len(n), 0L)), raises = TRUE)
})

test_that("apply works on any margins", {
  for (inputs in awkward_matrices) {
    expect_same_as_base(lapply(inputs, function(m) {
      list(
        apply(m, 1, max), apply(m, 2, range), apply(m, 1, function(r) r * 2L), apply(m, c(1, 2), abs),
        apply(m, 2, function(v) c(total = sum(v), n = length(v))), apply(m, 1, function(r) which(r > 4)),
        apply(array(m, c(2, 3, 2)), 3, colSums), apply(m, 2, sum, simplify = FALSE),
        sapply(1:2, function(k) m * k, simplify = "array")
      )
    }))
  }
})

test_that("lists take dimensions, and names that differ by item", {
  local_interpreter()
  records <- function(n, x) sapply(seq_len(n), function(i) list(a = i * x, b = 2))
  tally <- function(keys) {
    found <- list()
    for (key in keys) found[[key]] <- c(found[[key]], 1)
    found
  }
  expect_each_as_base(list(2:3),
    records(3, x)["a", ], records(3, x)[, 2], unlist(records(30, x)[1, ]), tally(letters[c(x, 1, 2, x)]),
    split(1:3, letters[c(x, 1, 1)])$b, `[<-`(list(1, 2, 3), -x, 0), `[<-`(list(1, 2, 3), x, list(NULL)),
    identical(list(x, list(1)), list(2L, list(1))), match(numeric(x - 2), 1:x)
  )
})

test_that("Reduce() forces what it passes, under the name that R gives it", {
  local_interpreter()
  compose <- function(f, g) function(u) g(f(u))
  expect_each_as_base(list(2:3), Reduce(compose, list(sqrt, exp, log1p))(x), Reduce(rbind, list(1:2, x, 3)))
})

test_that("a list of one dimension lends its labels", {
  local_interpreter()
  group <- c("p", "q", "p", "q")
  expect_each_as_base(list(2:3), unlist(tapply(1:4 * x, group, cumsum)), do.call(rbind, tapply(1:4 * x, group, range)))
})

test_that("a list whose length differs by item keeps the class of its elements when it is joined", {
  local_interpreter()
  days <- as.Date("2020-03-01") - c(5, 1, 9)
  kinds <- factor(c("b", "a", "b"))
  expect_same_as_base(lapply(1:3, function(n) do.call(c, lapply(1:n, function(i) days[i]))))
  expect_same_as_base(lapply(1:3, function(n) do.call(max, lapply(1:n, function(i) days[i]))))
  expect_same_as_base(lapply(1:3, function(n) {
    found <- vector("list", n)
    for (k in 1:n) found[[k]] <- kinds[k]
    unlist(found)
  }))
  expect_same_as_base(lapply(1:3, function(n) do.call(sum, lapply(1:n, function(i) table(c(1, 2, 2) * i)))))
  expect_same_as_base(lapply(1:3, function(n) do.call(c, lapply(1:n, function(i) ts(c(1, 2, 2) * i)))))
  tagged <- function(i) structure(i, class = "tagged")
  expect_refused(gpuLapply(1:3, function(n) do.call(sum, lapply(1:n, tagged))), "such objects")
})

test_that("switch() on a string takes one default only", {
  local_interpreter()
  expect_same_as_base(sapply(c("a", "b"), function(key) switch(key, 1, 2)), raises = TRUE)
})

test_that("the tags of many lone numbers become their names, whatever they are", {
  tagged <- structure(as.list(1:40), names = c("", "a", "a", paste0("n", 4:40)))
  groups <- gl(30, 2)
  expect_same_as_base(lapply(1:3, function(i) sapply(tagged, function(k) k * i)))
  expect_same_as_base(lapply(0:2, function(i) unlist(lapply(tagged[seq_len(20 * i)], function(k) k > i))))
  expect_same_as_base(sapply(1:3, function(i) sapply(split(sqrt(1:60 + i), groups), mean)))
})
