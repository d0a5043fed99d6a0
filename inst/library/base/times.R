# Times. R's own methods compile from their source, so these are the parts that it does in C.

.seconds <- function(x) .named(as.double(unclass(x)), names(unclass(x)))

.timed_as <- function(seconds, model) structure(seconds, class = class(model), tzone = attr(model, "tzone"))

findInterval.POSIXct <- function(x, vec, ...) findInterval(.seconds(x), as.double(vec), ...)
rank.POSIXct <- function(x, ...) rank(.seconds(x), ...)
match.POSIXct <- function(x, table, ...) {
  if (!inherits(table, "POSIXct")) .lacks("matching times with other values")
  match(.seconds(x), .seconds(table), ...)
}

order.POSIXct <- function(x, ...) order(.seconds(x), ...)
sort.POSIXct <- function(x, ...) .timed_as(sort(.seconds(x), ...), x)
duplicated.POSIXct <- function(x, ...) duplicated(.seconds(x), ...)
unique.POSIXct <- function(x, ...) .timed_as(unique(.seconds(x), ...), x)

entry(range.POSIXct, method, probe(picks, range(moments[x]), range(moments[x], moments[1L], na.rm = TRUE)))
range.POSIXct <- function(..., na.rm = FALSE) {
  for (part in list(...)) if (!inherits(part, "POSIXct")) .lacks("the range of times beside other values")
  first <- min(..., na.rm = na.rm)
  .timed_as(c(.seconds(first), .seconds(max(..., na.rm = na.rm))), first)
}

# The year from 1900, the month and the day of the year from 0, and the day of the month. Years begin in March here, so
# that a leap day comes last (Hinnant, "chrono-Compatible Low-Level Date Algorithms").
.calendar_of <- function(days) {
  since <- days + 719468L
  in_era <- since %% 146097L
  years <- (in_era - in_era %/% 1460L + in_era %/% 36524L - in_era %/% 146096L) %/% 365L
  in_year <- in_era - (365L * years + years %/% 4L - years %/% 100L)
  from_march <- (5L * in_year + 2L) %/% 153L
  year <- since %/% 146097L * 400L + years + (from_march >= 10L) - 1900L
  list(
    mday = in_year - (153L * from_march + 2L) %/% 5L + 1L, mon = (from_march + 2L) %% 12L, year = year,
    wday = (days + 4L) %% 7L, yday = days - .days_since_1970(year, 0L, 1L)
  )
}

.days_since_1970 <- function(year, mon, mday) {
  years <- year + 1900L + (mon - 2L) %/% 12L
  from_march <- (mon - 2L) %% 12L
  365L * years + years %/% 4L - years %/% 100L + years %/% 400L + (153L * from_march + 2L) %/% 5L + mday - 719469L
}

# What a zone's clocks add to each time, and whether that is summer time.
.clock_offsets <- function(seconds, tz) {
  if (any(abs(seconds) > 1e13 | is.nan(seconds), na.rm = TRUE)) .left_to_r("a time is not finite")
  zone <- .zone_changes(tz, .this_call())
  if (is.null(zone)) return(list(offsets = 0, isdst = 0L))
  if (any(seconds < 0 | seconds >= zone$end, na.rm = TRUE)) .lacks("a local time before 1970 or after 2037")
  periods <- findInterval(seconds, zone$starts)
  list(offsets = zone$offsets[periods], isdst = zone$isdst[periods])
}

# `model` has the attributes of a time that R has broken down. Its fields depend on the zone and on R's version.
.broken_down <- function(seconds, tz, model) {
  if (!is.null(names(seconds))) .lacks("the fields of times that have names")
  zone <- .clock_offsets(.bare(seconds), tz)
  local <- floor(seconds) + zone$offsets
  clock <- as.integer(local %% 86400)
  fields <- c(
    list(sec = clock %% 60L + (seconds - floor(seconds)), min = clock %/% 60L %% 60L, hour = clock %/% 3600L),
    .calendar_of(as.integer(local %/% 86400)),
    list(isdst = replace(rep_len(zone$isdst, length(local)), is.na(local), -1L))
  )
  further <- .static(model$names[-(1:9)])
  if (length(further) > 0L) fields <- c(fields, .refused_fields(further))
  .with_class(`attr<-`(fields, "tzone", model$tzone), c("POSIXlt", "POSIXt"))
}

.internal.as.POSIXlt <- function(x, tz) .broken_down(.seconds(x), tz, .form_of_time_fields(tz, .this_call()))

.internal.Date2POSIXlt <- function(x, tz = "UTC") {
  if (!.static(tz %in% c("UTC", ""))) .lacks("the fields of a date in another zone")
  .broken_down(floor(.seconds(x)) * 86400, "UTC", .form_of_date_fields(.this_call()))
}

.days_of_fields <- function(x) {
  x <- unclass(x)
  as.double(.days_since_1970(as.integer(x$year), as.integer(x$mon), as.integer(x$mday)))
}

.internal.POSIXlt2Date <- function(x) {
  if (!isTRUE(all(unclass(x)$hour %in% c(0:23, NA)))) .left_to_r("an hour is out of range")
  .as_date(.days_of_fields(x))
}

.internal.as.POSIXct <- function(x, tz) {
  fields <- unclass(x)
  local <- .days_of_fields(x) * 86400 + fields$hour * 3600 + fields$min * 60 + floor(fields$sec)
  # Near a change of the clocks, a time may not exist or may come twice.
  before <- .clock_offsets(local - 54000, tz)
  after <- .clock_offsets(local + 54000, tz)
  is_plain <- before$offsets == after$offsets & (fields$isdst < 0L | fields$isdst == before$isdst)
  if (!all(is_plain, na.rm = TRUE)) .left_to_r("a local time is near a change of the clocks")
  local - before$offsets + (fields$sec - floor(fields$sec))
}

.zone_of <- function(x) if (is.null(attr(x, "tzone"))) "" else attr(x, "tzone")[[1L]]

# R formats every day, or every minute of a day, and the item picks its own.
entry(format.POSIXct, method, probe(picks, format(moments[x], "%H"), format(moments[x], "%d %b"), format(moments[x])))
format.POSIXct <- function(x, format = "", tz = .zone_of(x), ...) {
  .check_shared(format, tz)
  part <- if (...length() == 0L) .static(.part_of_time_in(format)) else ""
  if (part == "") return(.text(length(x), .step("format", x, format = format, tz = tz, ...), is.null(names(x))))
  seconds <- .seconds(x)
  local <- floor(seconds) + .clock_offsets(.bare(seconds), tz)$offsets
  if (part == "day") return(format.Date(.as_date(local %/% 86400), format))
  .named(.formatted_minutes(format)[local %% 86400 %/% 60 + 1], names(seconds))
}
