# Changing lists.

entry(modifyList, calls_same_generics,
  example(modifyList(list(a = x), list(b = y))),
  probe(gappy, modifyList(list(a = 1, b = 2), list(b = x)))
)
modifyList <- function(x, val, keep.null = FALSE) {
  if (!is.list(x) || !is.list(val)) stop("both arguments must be lists")
  if (keep.null) .lacks("`keep.null = TRUE`")
  for (name in names(val)) {
    if (name == "") next
    x[[name]] <- if (is.list(x[[name]]) && is.list(val[[name]])) modifyList(x[[name]], val[[name]]) else val[[name]]
  }
  x
}
