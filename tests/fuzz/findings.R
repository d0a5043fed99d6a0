# Cases that once differed from base R. The tests run them through the interpreter.

empty <- numeric(0)
pair <- c(a = 1.5, b = 2)
frame <- data.frame(a = 1:2, b = 3:4)

# What an empty vector keeps
same_as_base(lapply(1:2, function(i) median(pair[pair > i])))
same_as_base(lapply(list(empty, 1), function(x) list(rep(cbind(x), each = 3L), rep_len(cbind(x), 0))))

# Set-up that reads the names of its arguments
same_as_base(lapply(1:2, function(i) list(cbind(pair, 1, deparse.level = 0), cbind(pair, 1), i)))
same_as_base(lapply(1:2, function(i) list(cbind(frame, pair), data.frame(frame, z = 1), table(frame), i)))

# Names
same_as_base(lapply(1:2, function(x) diag(setNames(rbind(x), "n"))))
same_as_base(lapply(1:2, function(i) `[<-`(structure(pair, unit = "m"), c("z", "a", "z"), i + 1:3)))

# A sort that a pass moves ahead of the check for NA
same_as_base(lapply(1:2, function(i) rank(c(3, i)[1:20 %% 3L + 1L], ties.method = "min", na.last = "keep")))

# Labels and attributes that are empty
square <- matrix(1:4, 2)
same_as_base(lapply(1:2, function(i) list(square[], `colnames<-`(cbind(a = i), NULL), cbind(square[0, ] + i, 1[0]))))
same_as_base(lapply(list(pair[0], NULL), function(x) list(if (!is.null(x)) round(x, 1L), cumsum(x))))

# Numbers at the edges
same_as_base(lapply(1:2, function(i) 1 / (-0 * i)^1))
same_as_base(lapply(1:2, function(i) (1:3)[-i * 3e9]))

# A handler sees only what R would signal
same_as_base(lapply(1:2, function(i) tryCatch(sum(i, na.rm = c(TRUE, FALSE)), error = function(e) 0)))
same_as_base(lapply(1:2, function(i) tryCatch(stop(simpleWarning("a")), warning = \(w) 1, error = \(e) 2)))
same_as_base(lapply(1:2, function(i) tryCatch(stop("at ", i <- i + 1L), error = function(e) i)))

# Text that is made of constants follows the options
width_of_third <- function(i) nchar(format(1 / 3)) + i
same_as_base(lapply(1:2, width_of_third))
withr::with_options(list(digits = 3), same_as_base(lapply(1:2, width_of_third)))

# Set-up along an axis with no cells
same_as_base(lapply(1:2, function(i) list(apply(square[, 0], 1, class), frame[0, ][, "a"], i)))

# Calls that R takes, or rejects, by rules of its own
same_as_base(lapply(1:2, function(i) tryCatch(`[<-`(square, TRUE, , i), error = function(e) 7)))
same_as_base(lapply(1:2, function(i) numeric(i > 0)))
same_as_base(lapply(1:2, function(i) matrix(i, TRUE)))
same_as_base(lapply(1:2, function(i) list(-structure(i > 1, unit = "m"), structure(empty + i, unit = "m") * 2)))
same_as_base(sapply(list(4L, integer(0)), function(x) tryCatch(typeof(x), error = function(e) 7)))
refused(lapply(1:2, function(i) i %*% factor("a")))
same_as_base(lapply(1:2, function(i) Reduce(c, as.difftime(1, units = "mins") * i)))
same_as_base(lapply(1:2, function(i) as.character(if (i > 1) NA else i)))
same_as_base(lapply(list(1:2, c(0, NA)), function(x) ifelse(x, "c", 5:2)))
same_as_base(lapply(1:2, function(i) Reduce(cbind, 1:3 * i)))
same_as_base(lapply(1:2, function(i) list(`[<-`(NULL, 0, empty + i), `[<-`(list(1, 2), i, NULL))))
refused(lapply(2:3, function(i) `[<-`(list(), i, NULL)))
same_as_base(lapply(1:2, function(i) tryCatch(`dim<-`(1, "b"), error = function(e) 7, warning = function(w) 8)))

# Labels that a result loses
same_as_base(lapply(1:2, function(i) cbind(a = i, b = 2) %*% matrix(1, 2)))
same_as_base(lapply(1:2, function(i) list(1 + pair[pair > i], pair[pair > i] + 1, 1 < pair[pair > i])))
same_as_base(lapply(1:2, function(i) sort(array(c(2, i)), decreasing = TRUE)))
refused(lapply(1:2, function(i) pmax(factor("a"), i)))

# An item that has failed still reads within its arrays
extents <- c(-2, 1:20)
same_as_base(lapply(1:2, function(i) mapply(`dim<-`, i, extents)))

# Values that R combines by rules of their own
for (other in list(1i, as.raw(1), pairlist(a = 1, b = 2))) refused(lapply(1:2, function(i) c(i, other)))
for (other in list(ts(1:3), data.frame())) refused(lapply(1:2, function(i) cbind(i, other)))

# Arguments that R rejects, and one that it takes
same_as_base(lapply(1:2, function(i) (function(absent) is.null(absent))()))
same_as_base(lapply(1:2, function(i) which(names(i))))
same_as_base(lapply(1:2, function(i) `[<-`(list(i), list(), 1)))
same_as_base(lapply(1:2, function(i) tryCatch(matrix(i, TRUE), error = function(e) 0)))
same_as_base(lapply(1:2, function(i) mapply(function(a, b) b, "a", i:3)))

# An empty index
same_as_base(lapply(1:2, function(i) list(structure(i, class = "thing", unit = "m")[], table(c(i, 1))[])))

# Objects where plain numbers are usual
grade <- factor(c("u", "v"))
same_as_base(lapply(1:2, function(i) list(matrix(grade, i, 2), `[<-`(list(1, 2), i, grade[i]))))
same_as_base(lapply(1:2, function(i) atan2(i, grade)))
refused(lapply(1:2, function(i) weighted.mean(c(i, 1), grade)))
place <- new.env()
same_as_base(lapply(1:2, function(i) c(is.atomic(if (i > 1) place else 1), is.vector(if (i > 1) place else 1))))
counts <- table(key = c(1, 2, 2))
same_as_base(lapply(0:2, function(i) list(head(counts * i, i), tail(counts * i, i), head(array(1:3 * i), i))))

# Conditions that R raises, and one that it does not
same_as_base(lapply(1:2, function(i) -names(i)))
same_as_base(lapply(1:2, function(i) tryCatch(any(i > 1, i / 2), warning = function(w) 8)))

# An item that fails where all others jump away
word <- "z"
counted <- function(x) tryCatch(tabulate(ifelse(x, x, word)), error = function(e) 7)
same_as_base(lapply(list(2, c(2, 0)), counted))

# Shared values whose methods look at how they are called
series <- ts(cbind(a = 1, b = 4:6), frequency = 4)
sheet <- data.frame(a = 1:2, b = 3:4)
same_as_base(lapply(1:2, function(i) list(series[, 2], series[, 0], as.matrix(sheet[, 1:2]), sheet[2, ])))
same_as_base(lapply(1:2, function(i) series + series))

# Lengths that are not counts
caught <- function(code) tryCatch(code, error = function(e) 7, warning = function(w) 8)
odd <- c(-0.5, Inf, -Inf, -2, NA, 2)
same_as_base(lapply(odd, function(n) caught(rep(1, n))))
same_as_base(lapply(odd, function(n) caught(diag(n))))
same_as_base(lapply(odd, function(n) caught(matrix(1, n))))
same_as_base(lapply(1:2, function(i) caught(rep_len(i, 1:2))))
same_as_base(lapply(1:2, function(i) caught(`length<-`(i, TRUE))))
same_as_base(lapply(1:2, function(i) `[<-`(i, c(3.5, -0.5), 0L)))

# Attributes that stay or go
same_as_base(lapply(1:2, function(i) list(`dim<-`(c(a = i), NULL), `length<-`(matrix(i), i))))
same_as_base(lapply(1:2, function(i) rev(structure(numeric(i - 1), unit = "m"))))
same_as_base(lapply(1:2, function(i) list(duplicated(cbind(a = c(i, 1))), duplicated(array(c(i, 1))))))
same_as_base(lapply(1:2, function(i) rep(c(a = i)[0], length.out = 2)))
same_as_base(lapply(1:2, function(i) setNames(array(c(i, 1)), list())))
same_as_base(lapply(1:2, function(i) colnames(counts * i)))
same_as_base(lapply(1:2, function(i) range(as.difftime(c(3, 1), units = "days")[i])))
refused(lapply(1:2, function(i) pmin(structure(i, unit = "m"), 1:2)))
refused(lapply(1:2, function(i) pmax(i > 1, structure(TRUE, class = "thing"))))
refused(lapply(1:2, function(i) ifelse(list(a = i > 1), 1, 2)))
refused(lapply(1:2, function(i) as.logical(list(i, "c"))))

# Empty matrices, and one of a single number
same_as_base(lapply(1:2, function(i) `diag<-`(matrix(i > 1, 0, 2), 0.5)))
same_as_base(lapply(1:2, function(i) diag(matrix(if (i > 1) 0.5 else NA, i - 1, 2))))
same_as_base(lapply(1:2, function(i) caught(matrix(i, 1, 0) %*% 1)))
same_as_base(lapply(1:2, function(i) tcrossprod(matrix(i), 1:2)))
same_as_base(lapply(1:2, function(i) `[<-`(matrix(i, 1, 0), NA, , 1:3)))
same_as_base(lapply(1:2, function(i) `[<-`(integer(i)[0], -1, list())))
same_as_base(lapply(1:2, function(i) bitwAnd(integer(i)[0], Inf)))

# Warnings whose text differs by item, and their order with errors
same_as_base(lapply(c(2, 4), function(rows) matrix(1:3, rows)))
same_as_base(lapply(c(2, 4), function(n) cbind(1:3, seq_len(n))))
same_as_base(lapply(1:2, function(i) tryCatch(any(list(1:2)), error = function(e) i)))
same_as_base(lapply(1:2, function(i) caught(matrix(i, 2, 2) / matrix(1, 3, 2))))
same_as_base(lapply(1:2, function(i) caught(rep(i, 4) + ts(1:3))))
same_as_base(lapply(1:2, function(i) caught(c(i, i) & as.difftime(1:3, units = "mins"))))

# Lists and other forms that are known only as an item runs
beyond <- 6L
same_as_base(lapply(1:2, function(i) list(i, NULL)[[beyond]]))
same_as_base(lapply(list(c(j = 3.75), -0.5), function(x) sapply(x[1], list)))
same_as_base(lapply(1:2, function(i) order(i, if (i > 1) 1 else word)))
same_as_base(lapply(1:2, function(i) list(rep_len(grade, i), diff(array(c(1, 4, i))), diff(counts * i))))
same_as_base(lapply(c(0, 2), function(divisor) NA_integer_ %% divisor))
repeated <- function(i, times) list(rep_len(times, i + 2), rep.int(times, i), rep.int(grade, i))
same_as_base(lapply(1:2, repeated, as.Date("2020-01-01") + 0:1))
for (times in list(as.difftime(1:2, units = "mins"), .POSIXct(1:2, "UTC"))) refused(lapply(1:2, repeated, times))

# An error that only one form of a value meets
same_as_base(lapply(1:2, function(i) caught(cbind(c(a = 0L), seq_len(i)))))

same_as_base(lapply(1:2, function(i) list(t(structure(i, unit = "m")), unique(array(c(1, i))))))
same_as_base(lapply(c(-0.75, 2), function(n) caught(seq_len(n))))
same_as_base(lapply(1:2, function(i) list(rep_len(c(a = i)[0], 2), matrix(i) < c(a = i)[0])))
same_as_base(lapply(1:2, function(i) caught(outer(as.difftime(1:2, units = "mins"), i))))
same_as_base(lapply(1:2, function(i) c(as.Date("2020-01-01"), i)))
refused(lapply(1:2, function(i) `[<-`(sheet, 1, i)))
same_as_base(lapply(1:2, function(i) caught(setNames(array(c(i, 1)), "a"))))
same_as_base(lapply(1:2, function(i) list(caught(`dim<-`(i, i / 0)), caught(rep(numeric(), -i)))))
same_as_base(lapply(1:2, function(i) `[[<-`(names(i), 2, NULL)))
same_as_base(lapply(1:2, function(i) order(names(i), numeric())))
refused(lapply(1:2, function(i) `dim<-`(i, c(rows = 1))))
same_as_base(lapply(1:2, function(i) matrix(i) + pair))

leap <- as.Date("2020-02-28")
same_as_base(lapply(1:2, function(i) tryCatch(rep(NULL, i, each = stop()), error = function(e) 7)))
refused(lapply(1:2, function(i) round(ts(1, frequency = 4), c(i, 0))))
same_as_base(lapply(1:2, function(i) `[<-`(frame, i > 2, , i / 4)))
same_as_base(lapply(1:2, function(i) c(leap, i > 1)))
same_as_base(lapply(c(NaN, 1), function(x) pmax(x, leap)))
same_as_base(lapply(1:2, function(i) `[<-`(array(i), character(), 1L)))
same_as_base(lapply(1:2, function(i) cbind(structure(i, unit = "m"), frame)))
same_as_base(lapply(1:2, function(i) tryCatch(`[<-`(cbind(i / 2, 1)[0, ], NA, , empty), error = function(e) 7)))
same_as_base(lapply(1:2, function(i) {
  tryCatch(setNames(numeric(i > 2), matrix(1:4, i + 4)), error = function(e) 7, warning = function(w) 8)
}))
epoch <- .POSIXct(0, "UTC")
same_as_base(lapply(c(NaN, 1), function(x) pmax(x, epoch)))
same_as_base(lapply(c(2.5, 1), function(x) pmax(x, epoch[3])))

# Misuses that R rejects, or reads in its own way.
same_as_base(sapply(1:2, function(i) do.call(function() i, NULL)))
same_as_base(sapply(1:2, function(i) inherits(i, NULL)))
same_as_base(sapply(1:2, function(i) `storage.mode<-`(i, 0)))
same_as_base(sapply(1:2, function(i) integrate(dnorm, list(0), i)$value))
same_as_base(sapply(c(0.25, 1), function(flag) round(dpois(2, 3, log = flag), 6)))
same_as_base(lapply(1:2, function(i) `[<-`(data.frame(a = 1:3), factor(2:3)[i], "a", value = 0L)))
same_as_base(lapply(1:2, function(i) lapply(ordered(c(2, 1, 3)), as.matrix)[[i]]))
refused(lapply(1:2, function(i) `[<-`(.POSIXct(0, "UTC"), i, NaN)))

# R looks at little of rep()'s arguments where there is nothing to repeat.
same_as_base(lapply(list(integer(0), 1:3), function(x) tryCatch(rep(x, c(0L, 6L)), error = function(e) 7)))
same_as_base(lapply(list(integer(0), 1:3), function(x) tryCatch(rep(x, NA), error = function(e) 7)))
same_as_base(lapply(list(integer(0), 1:3), function(x) tryCatch(rep(x, length.out = 2, each = 0), error = function(e) 7)))
same_as_base(lapply(list(integer(0), 1:3), function(x) tryCatch(rep.int(x, 1:2), error = function(e) 7)))

# The sign of a product's zero.
same_as_base(lapply(c(-1.5, 2), function(x) sort(tcrossprod(c(x, 0), c(x, 0)), decreasing = TRUE)))

# A handler takes no error that R would not raise.
same_as_base(lapply(list(integer(0), 1:3), function(x) tryCatch(`[<-`(x, 1, x[0]), error = function(e) 7)))
same_as_base(lapply(1:2, function(i) tryCatch(`[<-`(list(), i, list()), error = function(e) 7)))
same_as_base(lapply(list(numeric(0), 1), function(x) tryCatch(mapply(identical, c("a", "b"), x), error = function(e) 7)))
same_as_base(lapply(c(FALSE, TRUE), function(y) tryCatch(min(data.frame(a = 1)[-1], y), error = function(e) 7)))
same_as_base(lapply(c(1, 1e308), function(w) tryCatch(length(sample(3, 2, prob = c(w, w, 1))), error = function(e) 7)))
same_as_base(lapply(c(NA, TRUE), function(n) tryCatch(rep_len(as.Date("2020-02-28") + 0:2, n), error = function(e) 7)))
same_as_base(lapply(c(-0.5, NA), function(x) {
  m <- if (is.na(x)) cbind(x, 1, deparse.level = 0) else cbind(a = x, b = x)
  tryCatch(outer(1.5, m), error = function(e) 7)
}))
refused(lapply(1:2, function(i) round(data.frame(a = c(0.5, 2.25)), rbind(c(i, 1, 1)))))
refused(lapply(1:2, function(i) tail(c(i, 1), .POSIXct(90, "UTC"))))

same_as_base(lapply(1:2, function(i) `[<-`(list(i), "", list(NULL))))
same_as_base(lapply(1:2, function(i) `[<-`(list(a = i, 2), c("a", ""), list(NULL, NULL))))
same_as_base(lapply(0:1, function(n) `[<-`(matrix(c(n, 2)), rep("a", n), 5)))
refused(lapply(1:2, function(i) mapply(`:`, ordered(c(2, 1, 3))[-i], ordered(c(2, 1)))))

# An item that has left an arm has no value there to convert.
X <- matrix(c(1, 1, -1, 1, -1, 1, rep(0.5, 294)), 3)
same_as_base(apply(X, 1, function(x) {
  v <- if (x[1] > 0) if (x[2] > 0) return(0) else order(x) else x / 2
  sum(v)
}))
same_as_base(apply(X, 1, function(x) {
  either <- function() {
    if (x[1] > 0) {
      if (x[2] > 0) stop("no")
      return(list(order(x), "a"))
    }
    list(x / 2, "b")
  }
  tryCatch(sum(either()[[1]]), error = function(e) 0)
}))
same_as_base(lapply(list(c(-3L, 7L)), function(x) {
  tryCatch(`[[<-`(x, x, tryCatch(cbind(x) %% x, error = function(e) 7)), error = function(e) 7)
}))

# Names that are all blank are still names.
same_as_base(lapply(1:2, function(i) unlist(list(a = 0, i, c(2, 3))[-1])))
same_as_base(lapply(1:2, function(i) sapply(c(a = 0, i, 2)[-1], abs)))

# A value of several forms is held to what each would be.
refused(lapply(c(1, NaN), function(x) pmin(if (is.na(x)) `names<-`(rbind(x), "a") else 7, 2)))
refused(lapply(1:2, function(i) `diag<-`(data.frame(a = 1, b = 0.5), i)))

# An item that leaves a gap in a list reads nothing there.
same_as_base(lapply(list(numeric(0), 2), function(x) `[[<-`(mapply(range, x, x[0]), x, 2)))
same_as_base(lapply(1:2, function(i) tryCatch(data.frame(a = 1)[0][i, NA], error = function(e) 7)))
refused(lapply(c(-1, 1), function(x) `[<-`(if (x > 0) factor("b") else x, 1, "b")))
same_as_base(lapply(1:2, function(y) tryCatch(sort(round(data.frame(a = 1, b = 0.5), y)), error = function(e) 7)))

# Names lose their own names, and an item that stops has no attributes.
same_as_base(lapply(1:2, function(y) setNames(array(y, 2, list(c("a", "b"))), c(a = "1", b = "x"))))
same_as_base(lapply(c(1, 2), function(x) `[[<-`(matrix(x, 1, 3)[0, ], 3, if (x > 2) cbind(a = 1, b = 4) else x)))

# Lists with other names stay apart, or else join with their names.
cp <- 1L
same_as_base(lapply(0:1, function(x) `[[<-`(list(a = x, b = c(x, x)), cp, if (x) 1)))
same_as_base(lapply(0:2, function(x) {
  l <- if (x == 0) list(a = 1, b = 2) else list(c = 1, d = 2)
  if (x == 2) lapply(c(e = 1, f = 2)[seq_len(x)], identity) else l
}))

same_as_base(lapply(c(NaN, 1), function(x) factor(c("1", "a")) == x))
same_as_base(lapply(1:2, function(i) factor(c("NaN", "a"))[i] == NaN))
same_as_base(lapply(1:2, function(i) {
  tryCatch(`[<-`(data.frame(a = 1, b = 0.5), 2L, , list(i, c(i, 2))), error = function(e) 7)
}))
same_as_base(lapply(c(1, Inf), function(i) tryCatch(list(1)[[i]], error = function(e) 7)))
same_as_base(lapply(c(0, 1), function(i) {
  tryCatch(mapply(rep_len, c(TRUE, i > 0), .POSIXct(0, "UTC")), error = function(e) 7)
}))
same_as_base(lapply(c(1, Inf), function(x) tryCatch(rep(1:2, c(x, 5)), error = function(e) 7, warning = function(w) 8)))
refused(lapply(1:2, function(i) data.frame(a = 1, b = 2:3)[[cbind(i)]]))

# An exact vector that a loop leaves has errors of 0, where it joins an inexact one.
same_as_base(lapply(list(c(1L, 5L), 1:17, 3:1), function(x) {
  kept <- x
  for (i in seq_along(x)) kept[kept > i + 3L] <- -1.5
  if (length(kept) > 2L) kept else sum(x * 0.1)
}))
