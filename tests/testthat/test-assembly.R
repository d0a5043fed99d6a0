grid <- matrix(1:6, 2, dimnames = list(site = c("n", "s"), year = c("y1", "y2", "y3")))

# Each takes a number, and gives one of the kinds of value that simplification treats apart.
shapes <- list(
  scalar = function(k) k, named_scalar = function(k) c(a = k), pair = function(k) c(k, 2L),
  named_pair = function(k) c(a = k, b = 2L), named_triple = function(k) c(a = k, b = 2, 3),
  matrix = function(k) unname(grid) * k, labelled_matrix = function(k) grid * k, one_cell = function(k) matrix(k),
  half_labelled = function(k) matrix(k, 2, 3, dimnames = list(NULL, letters[1:3])),
  one_way = function(k) array(k, 2, list(way = c("u", "v"))), one_way_cell = function(k) array(k, 1, list("u")),
  empty = function(k) integer(), null = function(k) NULL, ragged = function(k) seq_len(k %% 3),
  mixed_types = function(k) if (k == 1) NA else if (k == 2) 2L else k / 2, logical = function(k) c(k > 1, NA),
  changing_names = function(k) structure(1:2, names = letters[k + 1:2]), string = function(k) letters[k + 1],
  list = function(k) list(k), list_pair = function(k) list(a = k, b = "z"),
  list_later = function(k) if (k == 1) 1 else list(k), triple = function(k) k + 1:3,
  date = function(k) .Date(k), factor = function(k) factor("u", c("u", "v")), factors = function(k) factor(c("u", "v")),
  marked = function(k) structure(k, unit = "m")
)

test_that("gpuApply() passes base R's slices and gives its result", {
  cube <- array(1:12, c(2, 3, 2), list(a = c("a1", "a2"), b = NULL, c = c("c1", "c2")))
  arrays <- list(
    grid, unname(grid), matrix(1:6, 2, dimnames = list(NULL, c("p", "q", "r"))), grid[, 1, drop = FALSE], cube,
    matrix(1:6, 2, dimnames = list(r = NULL, k = NULL)), array(1:12, c(2, 3, 2), list(c("u", "v"), NULL, NULL))
  )
  for (x in arrays) {
    for (margin in c(list(1, 2, 2:1), if (length(dim(x)) == 3) list(c(1, 3)))) {
      expect_assembled(apply(x, margin, identity, simplify = FALSE))
      expect_assembled(apply(x, margin, identity))
      for (shape in shapes) expect_assembled(apply(x, margin, function(slice) shape(slice[[1]])))
    }
  }
})

test_that("gpuApply() takes what apply() takes", {
  for (margin in list("year", c("year", "site"), -1, 1.5, 3, 0, c(1, 1), "month", NA, integer())) {
    expect_assembled(apply(grid, margin, sum))
  }
  inputs <- list(
    1:3, data.frame(n = 1:2, x = c(0.5, 2), row.names = c("p", "q")), table(1:2, 1:2), ts(unname(grid)), grid[0, ],
    grid[, 0], array(1:2, 2, list(k = c("a", "b"))), matrix(list(1, "a", NULL, 2), 2), matrix(letters[1:4], 2)
  )
  for (x in inputs) expect_assembled(apply(x, 1, function(slice) list(slice)))
  expect_assembled(apply(grid, 1, "quantile", probs = c(0.1, 0.5)))
})

test_that("gpuSapply() and gpuLapply() simplify and name as base R does", {
  for (x in list(1:3, c(p = 1L, q = 2L), c(p = 1L, 2L), 2L)) {
    for (shape in shapes) {
      expect_assembled(lapply(x, shape))
      for (simplify in list(TRUE, "array")) expect_assembled(sapply(x, shape, simplify = simplify))
    }
  }
})

test_that("the twins of lapply() take items from whatever it does", {
  inputs <- list(
    NULL, character(), c(a = 1)[0], c("u", "v"), c(k = "u", l = "v"), matrix(c("u", "v")), grid, list(a = 1, b = NULL),
    factor(c(a = "u", b = "v")), ordered(1:2), .Date(c(a = 1, b = 2)), .POSIXct(1:2, "UTC"), table(c(5, 6)), ts(1:2),
    as.difftime(1:2, units = "mins"), data.frame(a = 1:2, b = 3:4), structure(1:2, unit = "m"), pairlist(a = 1, 2),
    structure(list(a = 1, b = 2), class = "thing"), expression(a, 1), array(1:2, 2, list(c("u", "v"))), I(c("u", "v"))
  )
  for (x in inputs) {
    expect_assembled(lapply(x, identity))
    for (use in c(TRUE, FALSE)) {
      expect_assembled(sapply(x, length, USE.NAMES = use))
      expect_assembled(vapply(x, length, 0, USE.NAMES = use))
      expect_assembled(mapply(function(value, k) list(list(value)), x, 1:2, USE.NAMES = use))
    }
  }
})

test_that("gpuVapply() checks and shapes as vapply() does", {
  templates <- list(
    0, 0L, NA, "", list(0), c(k = 0), c(0, 0), c(k = 0L, l = 0L), grid / 2, unname(grid), integer(), NULL
  )
  for (template in templates) {
    for (shape in shapes) {
      expect_assembled(vapply(c(p = 1L, q = 2L, r = 3L), shape, template))
      expect_assembled(vapply(1:2, shape, template))
    }
    expect_assembled(vapply(c(p = 1L, q = 2L), shapes$named_pair, template, USE.NAMES = FALSE))
  }
})

test_that("gpuMapply() recycles, names and passes arguments as mapply() does", {
  gather <- function(...) list(...)
  expect_assembled(mapply(gather, b = 1:4, c(x = 1, y = 2), a = "k", MoreArgs = list(w = 1:2, NULL, quote(pi))))
  expect_assembled(mapply(gather, c(x = 1), 1:5, 1:2, 1:3, SIMPLIFY = FALSE))
  expect_assembled(mapply(gather, character(), 1:2))
  expect_assembled(mapply(gather))
  expect_assembled(mapply(gather, 1:2, MoreArgs = 1))
  expect_assembled(mapply(shapes$labelled_matrix, c(p = 1, q = 2), SIMPLIFY = "array"))
})

test_that("gpuReplicate() evaluates its expression in the caller's frame", {
  for (n in list(0, 1, 2.7, "2", -1, NA, 1:2)) expect_assembled(replicate(n, grid))
  expect_assembled(replicate(2, grid, simplify = TRUE))
  expect_assembled(replicate(2, ..1, simplify = FALSE))
  expect_error(gpuReplicate(2, 1, TRUE, seed = 1), class = "gpuapply_bad_argument")
})

test_that("gpuOuter() shapes and names as outer() does", {
  sides <- list(1:2, c(a = 0.5, b = 2), grid, unname(grid), integer(), TRUE)
  for (x in sides) {
    for (y in sides) {
      expect_assembled(outer(x, y))
      expect_assembled(outer(x, y, function(p, q, k) p - k * q, k = 2L))
    }
  }
  expect_assembled(outer(1:2, 1:2, `*`))
  expect_assembled(outer(1:2, 1:2, "*", 3))
  expect_assembled(outer(c("a", "b"), 1:2))
  expect_assembled(outer(.Date(1:2), 1:2, "+"))
  for (shape in shapes[c("named_scalar", "pair", "mixed_types", "string", "list", "date")]) {
    expect_assembled(outer(c(a = 1L, b = 2L), 1:2, Vectorize(function(p, q) shape(p * q))))
  }
})

test_that("regular results become the answer without a copy", {
  skip_if_not(capabilities("profmem"), "this R cannot trace copies")
  address <- NULL
  local_bridge(function(job, FUN, items, settings, results) {
    results$values <- numeric(2 * items)
    results$width <- 2
    address <<- tracemem(results$values)
    NULL
  })
  x <- matrix(0, 100, 2, dimnames = list(1:100, NULL))
  expect_identical(tracemem(gpuApply(x, 1, range)), address)
  expect_identical(tracemem(gpuSapply(x[, 1], range)), address)
  expect_identical(tracemem(gpuVapply(x[, 1], range, c(low = 0, high = 0))), address)
})
