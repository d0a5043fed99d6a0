# A worker takes on what a job could notice of the calling session: options, environment variables and the locale.

worker_options <- c("gpuapply.memory", "gpuapply.lanes", "gpuapply.cache_dir", "na.action", "contrasts", "matprod")
locale_categories <- c("LC_COLLATE", "LC_CTYPE", "LC_TIME")

# `codes` are the job's functions and formulas, and `classes` those of its values.
session_for <- function(codes, classes) {
  names <- unlist(lapply(codes, all.names))
  strings_beside <- function(readers) if (any(readers %in% names)) unlist(lapply(codes, strings_in))
  options <- c(worker_options, plan_options, strings_beside(c("getOption", "options")))
  envvars <- envvars_named(strings_beside("Sys.getenv"))
  has_times <- any(grepl("POSIX|str[fp]time|ISOdate", c(names, classes)))
  list(
    options = options()[intersect(options, names(options()))],
    envvars = c(envvars[!is.na(envvars)], envvars_named(c("TZ", "LC_COLLATE"))),
    locale = vapply(locale_categories, Sys.getlocale, ""), has_times = has_times, habits = local_habits(has_times)
  )
}

# Hosts have their own names for locales and zones, so it is these that must agree.
local_habits <- function(has_times) {
  sorted <- sort(c("b", "A", "a", "B", "_c", "a c", "ab", "1"))
  c(sorted, if (has_times) format(.POSIXct(c(0, 1.6e9, 1.61e9)), "%a %b %H:%M"))
}

with_session <- function(session, code) {
  previous <- list(
    options = options(session$options), envvars = envvars_named(names(session$envvars)),
    locale = vapply(locale_categories, Sys.getlocale, "")
  )
  on.exit({
    options(previous$options)
    set_envvars(previous$envvars)
    set_locale(previous$locale)
  })
  set_envvars(session$envvars)
  set_locale(session$locale)
  if (!identical(local_habits(session$has_times), session$habits)) {
    stop(
      "It sorts text or shows times otherwise than the calling session. There, choose a locale that it has with ",
      "Sys.setlocale(), and name the zone with `Sys.setenv(TZ = Sys.timezone())`.", call. = FALSE
    )
  }
  code
}

set_locale <- function(locale) {
  for (category in names(locale)) suppressWarnings(Sys.setlocale(category, locale[[category]]))
}

# In these, NA stands for one that is not set.
envvars_named <- function(names) vapply(as.character(names), Sys.getenv, "", NA)

set_envvars <- function(values) {
  for (name in names(values)) {
    if (is.na(values[[name]])) Sys.unsetenv(name) else do.call(Sys.setenv, as.list(values[name]))
  }
}
