# Dates, which are days since 1970, and the differences between them.

.as_date <- function(days) structure(days, class = "Date")

.days <- function(x) {
  if (inherits(x, "difftime")) {
    if (attr(x, "units") != "days") .unsupported("a time difference in other units than days")
    return(.named(round(as.double(unclass(x))), names(unclass(x))))
  }
  if (!is.character(x)) return(unclass(x))
  if (!.is_shared(x)) .unsupported("a date read from text that differs by item")
  unclass(as.Date(x))
}

.in_days <- function(days) structure(days + 0, class = "difftime", units = "days")

.is_comparison <- function(operator) operator %in% c("==", "!=", "<", ">", "<=", ">=")

Ops.Date <- function(e1, e2) {
  if (missing(e2)) .unsupported("a unary operator on dates")
  if (.is_comparison(.Generic)) return(do.call(.Generic, list(.days(e1), .days(e2))))
  if (is.character(e1) || is.character(e2)) stop("non-numeric argument to binary operator")
  both <- inherits(e1, "Date") && inherits(e2, "Date")
  if (.Generic == "+" && !both) return(.as_date(.days(e1) + .days(e2)))
  if (.Generic != "-" || !inherits(e1, "Date")) stop("not defined for \"Date\" objects")
  if (both) .in_days(.days(e1) - .days(e2)) else .as_date(.days(e1) - .days(e2))
}

`[.Date` <- function(x, ..., drop = TRUE) .as_date(unclass(x)[...])
`[[.Date` <- function(x, ..., drop = TRUE) .as_date(unclass(x)[[...]])
as.integer.Date <- function(x, ...) as.integer(unclass(x))
as.double.Date <- function(x, ...) as.double(unclass(x))
as.numeric.Date <- function(x, ...) as.double(unclass(x))
length.Date <- function(x) length(unclass(x))
is.numeric.Date <- function(x) FALSE
is.na.Date <- function(x) is.na(unclass(x))
rev.Date <- function(x) .as_date(rev(unclass(x)))
rep.Date <- function(x, ...) .as_date(rep(unclass(x), ...))
sort.Date <- function(x, ...) .as_date(sort(unclass(x), ...))
unique.Date <- function(x, ...) .as_date(unique(unclass(x), ...))
mean.Date <- function(x, ...) .as_date(mean(unclass(x), ...))
min.Date <- function(..., na.rm = FALSE) .as_date(min(unlist(lapply(list(...), .days)), na.rm = na.rm))
max.Date <- function(..., na.rm = FALSE) .as_date(max(unlist(lapply(list(...), .days)), na.rm = na.rm))
range.Date <- function(..., na.rm = FALSE) .as_date(range(unlist(lapply(list(...), .days)), na.rm = na.rm))
diff.Date <- function(x, lag = 1L, ...) .in_days(diff(unclass(x), lag, ...))

.amount <- function(x) {
  attr(x, "units") <- NULL
  unclass(x)
}

Ops.difftime <- function(e1, e2) {
  if (missing(e2)) .unsupported("a unary operator on time differences")
  if (inherits(e2, "Date") && .Generic == "+") return(.as_date(.days(e1) + .days(e2)))
  first <- inherits(e1, "difftime")
  second <- inherits(e2, "difftime")
  units <- attr(if (first) e1 else e2, "units")
  if (inherits(e2, "Date") || (first && second && attr(e2, "units") != units)) .unsupported("mixed units of time")
  value <- do.call(.Generic, list(.amount(e1), .amount(e2)))
  if (.is_comparison(.Generic) || (.Generic == "/" && first && second)) return(value)
  if (!switch(.Generic, "+" = , "-" = TRUE, "*" = first != second, "/" = first, FALSE)) stop("not defined for difftime")
  structure(value, class = "difftime", units = units)
}

as.integer.difftime <- function(x, ...) as.integer(unclass(x))

as.double.difftime <- function(x, units = "auto", ...) {
  if (units != "auto" && units != attr(x, "units")) .unsupported("a change of units")
  as.double(unclass(x))
}

as.numeric.difftime <- function(x, ...) as.double.difftime(x, ...)
