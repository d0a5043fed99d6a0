local_interpreter()

a <- data.frame(u = 1:3, v = c(2, 5, 1))

test_that("automatic row names are told from those of picked rows", {
  expect_each_as_base(list(2:3),
    as.matrix(data.frame(p = x, q = 1:3)), as.matrix(a[1:x, ]), rowSums(cbind(a, x)), rowSums(rbind(a, a * x)),
    attr(data.frame(p = 1:x), "row.names"), as.matrix(`rownames<-`(a[c(x, x), ], NULL)), is.na(a[x, ]),
    identical(a, data.frame(u = 1:3, v = c(2, 5, x - 1))), data.frame(x, x^2), data.frame(p = x, row.names = "r"),
    do.call(rbind, lapply(split(a, c("p", "q", "p")), function(part) data.frame(m = mean(part$v) * x)))
  )
  expect_same_as_base(lapply(list(a, a[3:1, ], a[1:2, ]), rowSums))
})

test_that("cells, rows and columns are replaced as in R", {
  expect_each_as_base(list(2:3),
    `[<-`(a, x, , value = c(7, 8)), `[<-`(a, x, , value = list(7L, 8)),
    `[<-`(a, , 1:2, value = matrix(x + 1:6, 3)), `[<-`(a, "w", value = x),
    `[<-`(a, c("w", "v"), value = list(x, 3:1)), `[<-`(a, a$v > x, 2, value = NA), `[<-`(a * x, , "u", value = NULL)
  )
})

test_that("operators and summaries go column by column", {
  expect_each_as_base(list(2:3),
    a > x, a[-x, ] - a[-1, ], a / rowSums(a + x), log(a * x), sum(a[x, ]), unique(a[c(x, 1, 2), ]),
    unique(cbind(c(2, x, 2), 3)), duplicated(cbind(c(2, x), 3))
  )
})

test_that("matrices, tables and frames give data.frame() their columns", {
  expect_each_as_base(list(2:3),
    data.frame(matrix(x + 1:4, 2)), data.frame(k = cbind(1:2, b = x)), data.frame(k = cbind(b = x + 1:2)),
    cbind(a, matrix(x, 3, 2)), data.frame(k = a * x), data.frame(k = list(p = x, q = 2)), data.frame(table(c(1, x, x))),
    data.frame(k = I(list(p = x, q = 2))), as.data.frame(c(p = x, q = 2)), as.data.frame(cbind(x, 2))
  )
  expect_refused(gpuLapply(2:3, function(x) data.frame(rbind(p = c(x, 1), p = 2))), "repeated")
})

test_that("rows are added by their numbers and by rbind()", {
  expect_each_as_base(list(2:3),
    as.matrix(`[<-`(a, x + 1, , value = 1)), `[<-`(a, x + 2, "u", value = 1), `[<-`(a[0, ], x, , value = list(1L, x)),
    rbind(a, c(v = x, u = 2)), rbind(a, list(v = x, u = 2L), NULL, a)
  )
})

test_that("a matrix picks cells and is an operand, and no rows take no values", {
  expect_each_as_base(list(2:3),
    `[<-`(a, a > x, value = 0), `[<-`(a, a$u > x, "v", value = a$u[a$u > x]), a - matrix(x + 1:6, 3),
    a - matrix(x + 1:3), sweep(a * x, 2, 1:2)
  )
})

test_that("a list is a column", {
  expect_each_as_base(list(2:3), `$<-`(a, "w", list(p = x, q = 1:2, r = NULL))[3:2, ], `[[<-`(a, "w", value = list(x)))
  expect_same_as_base(sapply(2:3, function(x) {
    models <- data.frame(size = 1:2)
    models$fit <- list(lm(mpg ~ 1, mtcars[-x, ]), lm(mpg ~ wt, mtcars[-x, ]))
    sapply(models$fit, AIC)
  }))
})

test_that("grouped data lose their unused levels once nlme is loaded", {
  skip_if_not_installed("nlme")
  loadNamespace("nlme")
  expect_each_as_base(list(2:3),
    c(Orange[x * 1:5, ]), c(Orange[rep(x, 35), ]), Orange[x * 1:5, 2:3], c(subset(Orange, age > 400 * x & Tree != 1)),
    coef(lm(weight ~ Time, ChickWeight[-x, ])), colMeans(Orange[-x, 2:3]), c(`$<-`(Orange[-x, ], "z", x))
  )
})

test_that("a function that records its call or its argument's code does so on shared values too", {
  v <- c(1, 2, 4)
  counts <- table(c(1, 1, 2), c(1, 2, 2))
  first <- lm(mpg ~ wt, mtcars)
  second <- lm(mpg ~ hp, mtcars)
  expect_each_as_base(list(2:3),
    as.data.frame(v), as.data.frame(x = a$u), dist(v) * x, stats::dist(a, "manhattan"), as.dist(diag(3)),
    hclust(dist(v), "single"), density(v)$data.name, addmargins(counts, FUN = mean, quiet = TRUE), AIC(first, second)
  )
})

test_that("frames are made of matrices and frames whose columns differ by item", {
  labelled <- function(values, labels) matrix(values, ncol = length(labels), dimnames = list(NULL, labels))
  matrices <- list(
    list(matrix(c(1, NA, NaN, 4), 2L), matrix(1:9 / 2, 3L)), list(matrix(1:2), matrix(TRUE, 1L, 3L)),
    list(labelled(1:4, c("a b", "1")), labelled(1:3, c("p", "q", "r"))), list(matrix(0, 0L, 2L), matrix(0, 0L, 3L))
  )
  expect_each_as_base(matrices, as.data.frame(x), data.frame(as.data.frame(x)), as.data.frame(x) * 2)
  expect_each_as_base(matrices[c(1L, 3L)], data.frame(x), data.frame(x, k = 1))
  wide <- data.frame(a = 1:2, `b c` = c(2.5, NA), d = c(TRUE, FALSE), row.names = c("u", "v"), check.names = FALSE)
  expect_each_as_base(list(list(1:2, 3:1, 2:3)), data.frame(wide[, x]), cbind(wide[x], z = 0))
})

test_that("a list may hold any number of frames of numbers with names of their own", {
  frames <- lapply(1:12, function(k) as.data.frame(matrix(c(NA, 2:(3 * k)) / 2, 3L, dimnames = list(NULL, k + 1:k))))
  counted <- lapply(1:12, function(k) setNames(data.frame(seq_len(k), k / 2), paste0(letters[[k]], 1:2)))
  expect_each_as_base(
    list(frames, counted),
    x, names(x), colMeans(x), x > 1, x[1L, ], x[[1L]], sapply(x, sum), x$a1, t(x), cbind(x, z = 1)
  )
})

test_that("a frame's matrix columns pass through data.frame() and cbind()", {
  scaled <- data.frame(a = 1:4)
  scaled$m <- matrix(c(3, 1, 4, 1))
  scaled$n <- matrix(c(2, 7, 1, 8, 2, NA, 1, 8), 4L)
  responses <- list(list(c(1, 3, 2, 7), c(2.5, 1, 8, 4)))
  expect_each_as_base(responses, cbind(x, scaled), data.frame(scaled, x), coef(lm(x ~ m, cbind(x, scaled))))
})

test_that("a factor's summary takes `maxsum`, unless that leaves out levels", {
  sizes <- factor(c("s", "l", NA, "s"))
  expect_each_as_base(list(list(1:2, 1:4, integer())), summary(sizes[x], maxsum = 3), summary(sizes[x], 50))
  expect_refused(gpuLapply(1:2, function(k) summary(sizes[-k], maxsum = 1)), "leaves out levels")
})
