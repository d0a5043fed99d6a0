test_that("factors are indexed, compared and made as in R", {
  size <- factor(c("m", "s", "l", "m", NA), levels = c("s", "m", "l", "xl"))
  grade <- factor(c("lo", "hi", "lo"), c("lo", "hi"), ordered = TRUE)
  expect_same_as_base(lapply(list(1:2, c(5L, 3L, 3L)), function(i) {
    list(
      size[i], size[[i[1]]], size[i] == "m", size[i] != size[1], as.character(size[i]), rev(size[i]), factor(size[i]),
      grade[i] < "hi", factor(i, 1:3, c("a", "b", "a")), factor(i), cut(i, c(0, 2, 4)), cut(i, 3, labels = FALSE),
      size[i] %in% c("s", "l")
    )
  }))
})

test_that("summaries by group agree with R", {
  group <- factor(c("b", "a", "b", NA, "a", "b"), c("a", "b", "unused"))
  expect_same_as_base(lapply(list(c(3, 1, 4, 1, 5, 9), c(2, NA, 7, 2, 0, 0)), function(x) {
    list(
      split(x, group), tapply(x, group, mean), tapply(x, group, range), tapply(x, list(g = group, big = x > 2), sum),
      ave(x, group), ave(x, group, FUN = cumsum), table(x), table(group, x > 2), rowsum(x, c(2, 1, 2, 1, 1, 3))
    )
  }))
})

test_that("dates keep their class", {
  days <- as.Date(c("2024-02-28", "2024-12-31", NA, "2023-01-01"))
  expect_same_as_base(lapply(list(1:2, 4:2), function(i) {
    list(days[i] + 2, days[i] - days[1], days[i] > "2024-03-01", as.numeric(days[i] - days[4]), days[i] - days[1] > 5)
  }))
})

test_that("data frames give an item's rows and cells", {
  d <- data.frame(x = c(0.5, 2, 4, 1), n = 4:1, g = factor(c("u", "v", "u", "v")))
  expect_same_as_base(lapply(2:3, function(i) {
    list(
      d[i, ], d[-i, c("x", "g")], d[i, "x"], d[i, i], d[c(i, i), ]$n, nrow(d[d$n > i, ]), unlist(d[i, 1:2]), d[[i, 1]],
      as.numeric(d[i, 1:2]), t(d[i, 1:2]), colMeans(d[c(i, i, 1), 1:2]), cor(d[-i, 1:2]), head(d[-i, ], 2),
      data.frame(i, y = d$x * i), `$<-`(d, "z", i), `[<-`(d, i, "x", 0)
    )
  }))
})

test_that("strings are worked on through the values that they can take", {
  words <- c(a = "one", b = "Three", c = NA)
  expect_same_as_base(lapply(list(1L, 3:2), function(i) {
    list(
      toupper(words[i]), tolower(words[i]), nchar(words[i]), paste("a", words[i], sep = "-"), paste0("x", i),
      as.character(i > 1L), substr(words[i], 1, 2), startsWith(words[i], "T"), grepl("e+$", words[i]),
      match(words[i], c("Three", NA))
    )
  }))
})
