# For tests of many short calls.

# Each item has these. Its function is not given `absent`.
item_variables <- alist(
  x = c(1.5, 2.5, 3.5) * i, v = c(a = 1, b = 2) * i, m = matrix(1:4 * i, 2), l = list(a = i, name = 2 * i), name = "a",
  line = array(1:3 * i, 3, list(c("p", "q", "r"))), cells = matrix(list(i, 2, 3, 4), 2),
  failed = try(if (i > 0) stop("no"), silent = TRUE), y = c(3, 1, 4, 1.5, 9, 2.6) * i, g = gl(2, 3),
  f = factor(c("u", "w", "u"))[c(i, 2, 1)], d = data.frame(a = 1:3 * i, b = c(2.5, 1, i)),
  day = as.Date("2020-02-28") + i
)

call_on_items <- function(code) {
  used <- item_variables[intersect(names(item_variables), all.names(code))]
  takes <- lapply(names(used), function(name) call("<-", as.name(name), used[[name]]))
  bquote(lapply(1:3, function(i, absent) .(as.call(c(quote(`{`), takes, code)))))
}

expect_each_agrees <- function(codes, ...) {
  for (code in codes) {
    expect_agreement(call_on_items(code), new.env(parent = globalenv()), corpus_case(...), deparse1(code))
  }
}
