# Dates, which are days since 1970, and the differences between them.

class_entry(Date, pure_methods, elements_keep_class)
class_entry(difftime, pure_methods)
class_entry(c(POSIXct, POSIXlt, POSIXt), pure_in_set_up)

.as_date <- function(days) structure(days, class = "Date")

# A part of `model` keeps its subclass, such as data.table's IDate.
.dated_like <- function(days, model) .with_class(days, oldClass(model))

.days <- function(x) {
  if (inherits(x, "POSIXt")) .lacks("times among dates")
  if (is.list(x) || is.factor(x)) .lacks("a list or a factor among dates")
  if (inherits(x, "difftime")) {
    if (attr(x, "units") != "days") .lacks("a time difference in other units than days")
    return(.named(round(as.double(unclass(x))), names(unclass(x))))
  }
  if (!is.character(x)) return(unclass(x))
  if (!.is_shared(x)) .lacks("a date read from text that differs by item")
  unclass(as.Date(x))
}

.in_days <- function(days) structure(days + 0, class = "difftime", units = "days")

# For a function whose results would have their class or their units.
.check_no_times <- function(...) {
  for (x in list(...)) {
    if (inherits(x, c("Date", "difftime", "POSIXt"))) .lacks("dates or times here; take as.numeric() of them")
  }
}

.is_comparison <- function(operator) operator %in% c("==", "!=", "<", ">", "<=", ">=")

entry(Ops.Date, method, probe(picks, days[x] + 1, days[x] - days[1L], days[x] > "2020-03-01"))
Ops.Date <- function(e1, e2) {
  if (missing(e2)) .lacks("a unary operator on dates")
  has_difference <- inherits(e1, "difftime") || inherits(e2, "difftime")
  if (.is_comparison(.Generic) && has_difference) .left_to_r("a date is compared with a time difference")
  if (.is_comparison(.Generic)) return(do.call(.Generic, list(.days(e1), .days(e2))))
  if (is.character(e1) || is.character(e2)) stop("non-numeric argument to binary operator")
  both <- inherits(e1, "Date") && inherits(e2, "Date")
  if (.Generic == "+" && !both) return(.as_date(.days(e1) + .days(e2)))
  if (.Generic != "-" || !inherits(e1, "Date")) stop("not defined for \"Date\" objects")
  if (both) .in_days(.days(e1) - .days(e2)) else .as_date(.days(e1) - .days(e2))
}

entry(`[.Date`, method, probe(picks, days[x]))
`[.Date` <- function(x, ..., drop = TRUE) .dated_like(unclass(x)[..., drop = drop], x)

entry(`[[.Date`, method, probe(picks, days[[x[[1L]]]]))
`[[.Date` <- function(x, ..., drop = TRUE) .dated_like(unclass(x)[[...]], x)

as.integer.Date <- function(x, ...) as.integer(unclass(x))
as.double.Date <- function(x, ...) as.double(unclass(x))
as.numeric.Date <- function(x, ...) as.double(unclass(x))
length.Date <- function(x) length(unclass(x))

is.na.Date <- function(x) is.na(unclass(x))
rev.Date <- function(x) .dated_like(rev(unclass(x)), x)

entry(rep.Date, method, probe(picks, rep(days[x], 2L)))
rep.Date <- function(x, ...) .dated_like(rep(unclass(x), ...), x)

sort.Date <- function(x, ...) .dated_like(sort(unclass(x), ...), x)
unique.Date <- function(x, ...) .dated_like(unique(unclass(x), ...), x)

min.Date <- function(..., na.rm = FALSE) .dated_like(min(.joined_days(...), na.rm = na.rm), ..1)
max.Date <- function(..., na.rm = FALSE) .dated_like(max(.joined_days(...), na.rm = na.rm), ..1)

.joined_days <- function(...) {
  for (part in list(...)) if (is.character(part)) .left_to_r("R compares dates with text as text")
  unlist(lapply(list(...), .days))
}

entry(range.Date, method, probe(picks, range(days[x])))
range.Date <- function(..., na.rm = FALSE, finite = FALSE) {
  if (!missing(finite) && !.static(.takes("range.Date", "finite"))) .lacks("`finite` for dates in this version of R")
  .dated_like(range(unclass(c.Date(...)), na.rm = na.rm, finite = finite), ..1)
}

entry(diff.Date, method, probe(picks, diff(days[x])))
diff.Date <- function(x, lag = 1L, differences = 1L, ..., units = "days") {
  if (units != "days" && .static(.date_differences_take_units())) .lacks("a difference in other units than days")
  .in_days(diff(unclass(x), lag, differences))
}

.amount <- function(x) {
  attr(x, "units") <- NULL
  unclass(x)
}

entry(as.double.difftime, method, probe(picks, as.double(diff(days[x])), as.double(diff(days[x]), units = "weeks")))
as.double.difftime <- function(x, units = "auto", ...) {
  if (units != "auto") units(x) <- units
  as.double(unclass(x))
}

as.numeric.difftime <- function(x, ...) as.double.difftime(x, ...)

entry(difftime, pure, example(difftime(day, day, units = "days")))

.days_or_missing <- function(x) if (is.logical(x)) x + 0 else .days(x)

entry(c.Date, method, probe(picks, c(days[x], days)))
c.Date <- function(...) {
  # Whether a number is taken as a date depends on the version of R, so R is asked.
  for (part in list(...)) {
    if (is.list(part)) .lacks("a list among dates") else if (is.numeric(part)) as.Date(0)
    if (is.logical(part) && !all(is.na(part))) .left_to_r("TRUE or FALSE is among dates")
  }
  .as_date(unlist(lapply(list(...), .days_or_missing)))
}

entry(`[<-.Date`, method, probe(picks, `[<-`(days, x, value = days[1L])))
`[<-.Date` <- function(x, ..., value) {
  if (!inherits(value, "Date") && !is.logical(value)) .lacks("putting other values among dates")
  days <- unclass(x)
  days[...] <- .days_or_missing(value)
  .dated_like(days, x)
}

# It is a part of x, or the mean of two, which has no subclass.
.median_amount <- function(x, ...) {
  if (length(oldClass(x)) > 1L) .lacks("the median of this class") else median(.amount(x), ...)
}

median.Date <- function(x, ...) .as_date(.median_amount(x, ...))

entry(as.Date, pure, example(as.Date(day)), probe(picks, as.Date(x, days[1L])))
as.Date <- function(x, origin, ...) {
  is_plain <- is.numeric(x) && !is.object(x) && !is.array(x)
  if (!is_plain || ...length() > 0L) .unsupported("as.Date() takes days and their `origin`")
  if (!missing(origin)) return(.as_date(.days(if (is.character(origin)) origin else as.Date(origin)) + x))
  if (.static(.dates_need_an_origin())) stop("'origin' must be supplied")
  .as_date(x)
}

as.Date.Date <- function(x, ...) x

# A day that a month has not runs on into the next.
.monthly_dates <- function(from, to, months, length.out) {
  if (length(from) != 1L || is.na(from)) stop("'from' must be one date")
  first <- .calendar_of(as.integer(floor(.days(from))))
  after <- function(count) .days_since_1970(first$year, first$mon + (seq_len(count) - 1L) * months, first$mday)
  if (missing(to)) {
    days <- after(.as_extent(ceiling(length.out)))
  } else {
    if (length(to) != 1L || !isTRUE((.days(to) - .days(from)) * months >= 0)) .left_to_r("dates run the other way")
    last <- .calendar_of(as.integer(floor(.days(to))))
    days <- after((12L * (last$year - first$year) + last$mon - first$mon) %/% months + 1L)
    days <- days[(.bare(.days(to)) - days) * months >= 0]
  }
  .as_date(if (.static(.monthly_dates_are_integers(is.integer(from)))) days else as.double(days))
}

entry(seq.Date, method,
  probe(picks, seq(days[x[[1L]]], by = "day", length.out = 2L), seq(days[x[[1L]]], days[5L], by = "week")),
  probe(picks, seq(days[x[[1L]]], by = "year", length.out = 2L), seq(days[x[[1L]]], days[5L], by = "2 months"))
)
seq.Date <- function(from, to, by, length.out, ...) {
  keeps_integers <- .static(.date_sequences_keep_integers())
  if (keeps_integers && missing(by) && missing(length.out)) by <- "day"
  if (missing(from) || missing(by)) .unsupported("a sequence of dates needs `from` and `by`")
  if (missing(to) == missing(length.out)) stop("exactly two of 'to', 'by' and 'length.out' must be specified")
  stride <- if (is.character(by)) .static(.stride_of_dates(.static(by)))
  step <- if (is.character(by)) stride[[1L]] else by
  if (!is.numeric(step) || is.na(step) || ...length() > 0L) .lacks("such a step between dates")
  if (is.character(by) && .static(stride[[2L]] != 0L)) return(.monthly_dates(from, to, stride[[2L]], length.out))
  start <- .bare(.days(from))
  if (!keeps_integers) {
    .as_date(start + if (missing(to)) seq(0, by = step, length.out = length.out) else seq(0, .days(to) - start, step))
  } else {
    .as_date(if (missing(to)) seq.int(start, by = step, length.out = length.out) else seq.int(start, .days(to), step))
  }
}

# R formats every day from 1950 to 2049, and the item picks its own.
entry(format.Date, method, probe(picks, format(days[x], "%d %m")))
format.Date <- function(x, format = "%Y-%m-%d", usetz = FALSE, digits = NULL, ...) {
  .check_shared(format, usetz, digits)
  places <- floor(.bare(unclass(x))) + 7306
  if (any(places < 1 | places > 36525, na.rm = TRUE)) .lacks("text made from a date before 1950 or after 2049")
  .named(.formatted_days(-7305L, 29219L, format, usetz = usetz, digits = digits)[places], names(unclass(x)))
}

entry(months, pure, options(digits.secs), probe(picks, months(days[x])))
months <- function(x, abbreviate = FALSE) .unsupported("months() takes dates")

entry(weekdays, pure, options(digits.secs), probe(picks, weekdays(days[x])))
weekdays <- function(x, abbreviate = FALSE) .unsupported("weekdays() takes dates")

.in_units_of <- function(amounts, model, class = "difftime") {
  structure(amounts, class = class, units = attr(model, "units"))
}

entry(`[.difftime`, method, probe(picks, diff(days[x])[1L]))
`[.difftime` <- function(x, ...) .in_units_of(.amount(x)[...], x, oldClass(x))

rev.difftime <- function(x) .in_units_of(rev(.amount(x)), x, oldClass(x))
sort.difftime <- function(x, ...) .in_units_of(sort(.amount(x), ...), x, oldClass(x))

unique.difftime <- function(x, ...) {
  amounts <- unique(.amount(x), ...)
  if (.static(.unique_keeps_time_differences())) .in_units_of(amounts, x) else amounts
}

range.difftime <- function(x, ..., na.rm = FALSE) {
  if (...length() > 0L) .lacks("a summary of several vectors of time differences")
  .in_units_of(range(.amount(x), na.rm = na.rm), x)
}
median.difftime <- function(x, ...) .in_units_of(.median_amount(x, ...), x)

entry(Math.difftime, method, probe(picks, abs(diff(days[x]))))
Math.difftime <- function(x, ...) {
  if (!(.Generic %in% c("abs", "floor", "ceiling", "round"))) .lacks("this function of time differences")
  .in_units_of(do.call(.Generic, list(.amount(x), ...)), x)
}

entry(Summary.difftime, method, probe(picks, max(diff(days[x]))))
Summary.difftime <- function(x, ..., na.rm = FALSE) {
  if (...length() > 0L) .lacks("a summary of several vectors of time differences")
  if (!(.Generic %in% c("sum", "min", "max"))) stop("not defined for difftime")
  .in_units_of(do.call(.Generic, list(.amount(x), na.rm = na.rm)), x)
}
