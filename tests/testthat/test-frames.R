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
