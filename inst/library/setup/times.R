# Time zones, and the texts of times.

.known_zones <- new.env()

# When each period of a zone's clocks starts, from 1970 to 2037, with its offset. NULL for UTC.
.zone_changes <- function(tz, call) {
  key <- paste(tz, Sys.getenv("TZ"))
  if (tz %in% c("UTC", "GMT")) return(NULL)
  if (is.null(.known_zones[[key]])) {
    clock_at <- function(seconds) {
      fields <- as.POSIXlt(.POSIXct(seconds), tz)
      local <- unclass(as.Date(fields)) * 86400 + fields$hour * 3600 + fields$min * 60 + fields$sec
      list(offsets = local - seconds, isdst = fields$isdst)
    }
    setting_at <- function(seconds) {
      clock <- clock_at(seconds)
      clock$offsets + clock$isdst / 2
    }
    days <- 0:24837 * 86400
    changes <- which(diff(setting_at(days)) != 0)
    low <- days[changes]
    for (step in 2^(16:0)) low <- low + step * (setting_at(pmin(low + step, days[changes + 1L])) == setting_at(low))
    .known_zones[[key]] <- c(list(starts = c(0, low + 1), end = max(days)), clock_at(c(0, low + 1)))
  }
  .known_zones[[key]]
}

.form_of_time_fields <- function(tz, call) attributes(as.POSIXlt(.POSIXct(1.6e9), tz))

.form_of_date_fields <- function(call) attributes(as.POSIXlt(.Date(0)))

# "day" or "minute" if a format reads no more of a time, and otherwise "".
.part_of_time_in <- function(format) {
  codes <- regmatches(format, gregexpr("%.", format))[[1L]]
  reads_only <- function(letters) length(codes) > 0L && all(substring(codes, 2L) %in% strsplit(letters, "")[[1L]])
  if (reads_only("aAbBCdeFhjmuUVwWyY")) "day" else if (reads_only("HIMpR")) "minute" else ""
}

.formatted_minutes <- function(format) format(.POSIXct(0:1439 * 60, "UTC"), format)

# The days and the months of a step such as "2 weeks". They are NA for any other text.
.stride_of_dates <- function(by) {
  parts <- regmatches(by[[1L]], regexec("^(?:(-?[1-9][0-9]{0,3}) )?(day|week|month|quarter|year)s?$", by[[1L]]))[[1L]]
  if (length(by) != 1L || length(parts) == 0L) return(c(NA_integer_, NA_integer_))
  unit <- switch(parts[[3L]], day = 1:0, week = c(7L, 0L), month = 0:1, quarter = c(0L, 3L), year = c(0L, 12L))
  unit * if (nzchar(parts[[2L]])) as.integer(parts[[2L]]) else 1L
}
