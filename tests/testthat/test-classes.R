local_quick_builds()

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

test_that("data frames are resampled, filtered and stacked as in R", {
  d <- data.frame(x = c(0.5, 2, NA, 1), n = 4:1, s = c("p", "q", "p", "r"))
  expect_each_as_base(list(2:3),
    d[c(x, x, 1), ], subset(d, n >= x[1] | s == "r", c(s, n)), transform(d[-x, ], y = n * 2), cbind(d, w = x),
    nrow(na.omit(d[-x, ])), rowSums(d[c(x, x), 1:2]), as.data.frame(cbind(a = x, b = 1:2)), t(d[x, 1:2]) %*% 1,
    do.call(rbind, lapply(seq_len(x), function(k) data.frame(k = k, half = k / 2))), d$s[x] < "q", c("a", x),
    as.numeric(c("1.5", "2", "3")[x])
  )
})

test_that("time series keep their times", {
  series <- ts(c(3, 1, 4, 1, 5, 9), start = c(2020, 2), frequency = 4)
  expect_each_as_base(list(c(2, 3)),
    series * x, series[x], log(series + x), cumsum(series - x), diff(series * x, x), `[<-`(series, x, 0), series > x,
    mean(series + x), na.omit(filter(series * x, rep(1, 3))), ts(1:3 * x, 2000), acf(series^x, plot = FALSE)$acf,
    rev(series * x)
  )
})

test_that("tables, summaries and bins are read as in R", {
  group <- c("a", "b", "a", "c", "b")
  expect_each_as_base(list(list(c(3, -1.5, 4, 1, 5), c(2, 6, 7, 2, 0))),
    summary(x), summary(x)[4], table(group, x > 2)[1, ], sort(table(group[x > 0])), names(which.max(table(round(x)))),
    unsplit(lapply(split(x, group), rev), group), unname(tapply(x, cut(x, 2), mean)), as.integer(factor(x)),
    sort(x, partial = 2), p.adjust(abs(x) / 10, "BH"), p.adjust(abs(x) / 50), bw.nrd0(x)
  )
})

test_that("tibbles, integer matrices and compact sequences are taken as they are", {
  tibble <- structure(list(a = c(1.5, 2), b = 3:4), row.names = 1:2, class = c("tbl_df", "tbl", "data.frame"))
  counts <- matrix(1:6, 2)
  long <- 1:1e6
  expect_same_as_base(sapply(1:2, function(i) tibble$a[i] * tibble[["b"]][i] + nrow(tibble) + counts[i, 2] + long[i]))
  expect_same_as_base(sapply(tibble, mean))
  expect_same_as_base(apply(tibble, 1, sum))
  expect_same_as_base(lapply(1:2, function(i) tibble[i, "a"]))
  skip_if_not_installed("tibble")
  expect_same_as_base(lapply(1:2, function(i) list(tibble[i, "a"], tibble[-i, ], tibble[[i, "b"]])))
})

test_that("factors, tables and dates keep their classes through summaries", {
  local_interpreter()
  g <- factor(c("a", "b", "a", "c"))
  days <- as.Date("2024-02-27") + c(0, 1, 3, 7)
  expect_each_as_base(list(2:3),
    unlist(lapply(1:x, function(i) g[i])), relevel(g[1:x], "b"), summary(g[x:5]), max(ordered(g)[1:x]),
    table(c(1, 2, NA)[1:x], useNA = "ifany"), as.table(matrix(x, 2, 2)), factor(c(4, 7)[-(1:x)]),
    seq(days[x], by = "week", length.out = 2), median(days[1:x]), mean(diff(days[x:4])), max(abs(days - days[x])),
    `[<-`(days, x, value = NA), format(days[x], "%m"), gsub("a", "", c("x", "banana", "y")[x]),
    interaction(g[1:x], g[x:1]), strsplit(month.name[x], "r")
  )
})

test_that("an assignment whose value R's method would not find is refused", {
  d <- data.frame(x = 1:3, y = 4:6)
  f <- factor(c("u", "v"))
  series <- ts(1:3)
  expect_refused(gpuLapply(1:2, function(i) `[<-`(d, i, 0L)), "named `value`")
  expect_refused(gpuLapply(1:2, function(i) `[<-`(f, i, "u")), "named `value`")
  expect_refused(gpuLapply(1:2, function(i) `[<-`(series, i, z = 0L)), "named `value`")
})

test_that("a part of a factor keeps its contrasts, so that a model of picked rows has R's coefficients", {
  local_interpreter()
  d <- data.frame(y = sqrt(1:9), g = gl(3, 3))
  contrasts(d$g) <- contr.sum(3)
  expect_each_as_base(list(2:3),
    coef(lm(y ~ g, d[-x, ])), d$g[x], rev(d$g[1:x]), sort(d$g[-x]), replace(d$g, x, "3"), rbind(d, d[x, ])$g,
    `levels<-`(d$g[x], c("a", "b", "c")), split(d$g[-x], 1:2)
  )
})

test_that("factors keep their levels and names where they are joined", {
  local_interpreter()
  f <- factor(c(a = "u", b = "v", c = "w"))
  expect_each_as_base(list(list(2:3, c(1, 3, 2))),
    unlist(as.list(f[x])), Reduce(function(a, b) b, f[x], accumulate = TRUE), c(k = unname(f)[x]), replicate(2, f[x])
  )
})

test_that("a time is written in its own zone, unless another is asked for", {
  local_interpreter()
  withr::local_timezone("UTC")
  times <- as.POSIXct("2021-06-01 22:30", tz = "Asia/Tokyo") + 1:3 * 4e4
  expect_each_as_base(list(2:3),
    format(times[x]), format(times[x], "%Y %H", usetz = TRUE), format(times[x], "%H", tz = ""),
    names(unclass(as.POSIXlt(times[x], "UTC"))), cbind(times, x), rbind(x = times[x], 1),
    .case = corpus_case(r_steps = TRUE)
  )
  # From R 4.3 it is no longer format().
  is_own_method <- getRversion() >= "4.3.0"
  expect_same_as_base(lapply(list(2:3), function(x) as.character(times[x])), r_steps = TRUE, or_refuse = is_own_method)
})

test_that("what R cannot do with a factor, it cannot do with a subclass", {
  local_interpreter()
  plain <- factor(c("aa", "b"))
  for (f in list(plain, structure(plain, class = c("mine", "factor")))) {
    expect_same_as_base(lapply(1:2, function(i) nchar(f[i])), raises = TRUE)
    expect_same_as_base(lapply(1:2, function(i) Mod(f[i])), raises = TRUE)
  }
})

test_that("subclasses and other attributes stay or go as in R", {
  local_interpreter()
  days <- structure(c(18000L, 18003L, 18001L), class = c("holiday", "Date"))
  kept <- I(c(3, 1, 2))
  means <- tapply(c(1, 5, 2), c("a", "b", "c"), mean)
  chicks <- structure(data.frame(a = 1:3, b = 4:6), class = c("chicks", "data.frame"), note = "n")
  expect_each_as_base(list(2:3),
    days[x], rev(days[1:x]), max(days[1:x]), c(days[x], NA), rev(kept * x), sort(kept * x), diff(kept * x),
    split(means * x, c(1, 2, 1)), chicks[1:x, ], subset(chicks, a < x), as.data.frame(chicks[x, ])
  )
  hours <- as.difftime(c(1, 30, 50), units = "hours")
  expect_refused(gpuLapply(2:3, function(i) pmax(hours[i], as.difftime(2, units = "days"))), "several units")
  expect_refused(gpuLapply(2:3, function(i) c(days[i], .POSIXct(0, "UTC"))), "times among dates")
})

test_that("values of tapply() and of scale() become plain columns, and lend their names to the rows", {
  local_interpreter()
  d <- data.frame(y = c(1, 4, 2), g = c("a", "b", "a"))
  expect_each_as_base(list(2:3),
    transform(d, z = scale(y * x)), transform(d, m = tapply(y * x, g, mean)[g]),
    transform(d, w = c(p = x, q = 1, r = 2)), data.frame(m = tapply(d$y * x, d$g, mean)),
    cbind(d[1:x, ], w = c(p = 1, q = 2, r = 3)[1:x])
  )
})

test_that("dates go by months and make groups, and series meet at their common times", {
  local_interpreter()
  days <- as.Date(c("2020-01-31", "2019-12-15", "2020-02-29", "2019-12-15"))
  series <- ts(c(3, 1, 4, 1, 5, 9), start = c(2020, 2), frequency = 4)
  expect_each_as_base(list(c(1L, 3L)),
    seq(days[x], by = "month", length.out = 3), seq(days[x], days[x] + 800, by = "year"), factor(days[-x]),
    seq(days[x], days[2], by = "-1 month"), seq(days[x], by = "2 weeks", length.out = 2), table(days[-x]),
    tapply(1:3, days[-x], sum), series / stats::lag(series, -x), paste(table(days[-x]), collapse = "")
  )
})
