local_usual_seed()
skip_if_not_installed("data.table")

# To a package that does not import data.table, such as this one, its `[` is that of data frames.
workspace <- list2env(list(shared = data.table::as.data.table(mixed_frame)), parent = globalenv())
evalq(drawn <- function() shared[sample(.N, 20L, TRUE)], workspace)

expect_query_as_base <- function(code, ...) {
  expect_agreement(bquote(lapply(2:3, function(x) .(substitute(code)))), workspace, corpus_case(random = TRUE, ...))
}

test_that("i, j and by give data.table's answers", {
  expect_query_as_base(drawn()[!(y > x)][order(-g, z)])
  expect_query_as_base(drawn()[z > 1, .(m = mean(y), .N, median(z)), by = h])
  expect_query_as_base(drawn()[, lapply(.SD, median), keyby = .(g, big = k > 9), .SDcols = c("y", "z")])
  expect_query_as_base(shared[, .SD[sample(.N, replace = TRUE)], by = "l"])
  expect_query_as_base(data.table::data.table(g = c("a", "b"), w = x)[drawn(), on = "g"])
})

test_that("a join may be grouped, and a count may stand beside the columns' summaries", {
  expect_query_as_base(drawn()[list(g = c("b", "none", "a")), .(s = sum(z / 7), m = mean(z / 3), .N), on = "g", by = h])
  expect_query_as_base(drawn()[list(g = c("b", "none")), .(s = sum(y)), on = "g", keyby = g])
  expect_query_as_base(drawn()[list(g = c("b", "none")), .(g, y), on = "g", by = NULL], or_refuse = TRUE)
  expect_query_as_base(drawn()[, c(.N, lapply(.SD, mean)), .SDcols = c("y", "z")])
  expect_query_as_base(drawn()[, c(lapply(.SD, mean), .N), by = h, .SDcols = c("y", "z")])
  expect_query_as_base(drawn()[, c(n = .N, lapply(.SD, mean)), by = h, .SDcols = "y"], or_refuse = TRUE)
  expect_query_as_base(drawn()[, .(mean(y), head(y, 1)), by = h])
  expect_query_as_base(drawn()[, .(mean(y), head(y, 2)), by = h], or_refuse = packageVersion("data.table") >= "1.15.0")
})

test_that("an item changes its own table by reference, and no other", {
  expect_query_as_base({
    d <- drawn()
    d[, m := sum(z), by = h][z > 3, `:=`(z = 0, u = "a")]
    d[, y := NULL]
    d
  })
  expect_query_as_base(shared[, w := x]$z * x, or_refuse = TRUE)
  expect_query_as_base(or_refuse = TRUE, {
    d <- alias <- drawn()
    d[, z := 0L]
    alias$z
  })
})

test_that("a loop may query a table, whose columns hide its variables, and return tables with room for columns", {
  frame <- new.env(parent = workspace)
  evalq(envir = frame, {
    table <- data.table::data.table(x = c(3, 1, 2, 5))
    means <- x <- c(1, 2, 3)
    tables <- list()
    gpuize(for (i in 1:3) means[i] <- table[x > i, mean(x)])
    gpuize(for (i in 1:3) x[i] <- table[, length(x)] * i)
    gpuize(for (i in 1:3) tables[[i]] <- data.table::data.table(x = i))
    first <- tables[[1L]]
    (function(table) table[, z := 1])(first)
  })
  expect_identical(mget(c("means", "x"), frame), list(means = c(10 / 3, 4, 5), x = c(4, 8, 12)))
  expect_named(frame$first, c("x", "z"))
})

test_that("a loop leaves its table as it was sorted, and with room for columns", {
  frame <- new.env(parent = workspace)
  evalq(envir = frame, {
    out <- numeric(3)
    gpuize(for (i in 1:3) {
      d <- data.table::data.table(x = c(3, 1, 2) * i)
      data.table::setorder(d, x)
      out[i] <- d$x[1]
    })
  })
  expect_identical(frame$d$x, c(3, 6, 9))
  expect_no_warning(evalq(d[, z := 1], frame))
})

test_that("a package that does not import data.table is not given its `[`", {
  shared <- workspace$shared
  expect_refused(gpuLapply(1:2, function(i) shared[i]), "knows of none")
})
