# How far a device's value is from R's.

# The largest absolute and relative differences. They are infinite where more differs than the digits of doubles.
gaps_between <- function(got, wanted) {
  if (identical(got, wanted)) return(c(0, 0))
  if (!have_same_form(got, wanted)) return(c(Inf, Inf))
  got <- unclass(got)
  wanted <- unclass(wanted)
  if (is.list(wanted)) return(do.call(pmax, c(list(c(0, 0)), unname(Map(gaps_between, got, wanted)))))
  is_finite <- is.finite(wanted) & is.finite(got)
  if (!identical(got[!is_finite], wanted[!is_finite])) return(c(Inf, Inf))
  differs <- is_finite & got != wanted
  gaps <- abs(got[differs] - wanted[differs])
  c(max(gaps, 0), max(gaps / pmax(abs(got[differs]), abs(wanted[differs])), 0))
}

have_same_form <- function(got, wanted) {
  typeof(got) == typeof(wanted) && typeof(got) %in% c("double", "list") &&
    length(unclass(got)) == length(unclass(wanted)) && is.null(attr.all.equal(got, wanted))
}
