# R's environments and options. A function takes the `job` so as to be asked again in every call.

.named_environment <- function(name, job) {
  switch(name, global = globalenv(), base = baseenv(), empty = emptyenv(), `namespace:base` = .BaseNamespaceEnv)
}

.environment_of <- function(f, job) environment(f)

.enclosure_of <- function(place) parent.env(place)

.closure_in <- function(place) `environment<-`(function() NULL, place)

.has_own_variable <- function(closure, name) exists(name, environment(closure), inherits = FALSE)

.in_namespace <- function(package, name) get(name, asNamespace(package), inherits = FALSE)

.is_of_package <- function(f) isNamespace(environment(f))

.option <- function(name, job) getOption(name)

# What R keeps of a value for this option. Those that decide which conditions are raised stay as they are.
.as_option <- function(name, value) {
  stopifnot(!startsWith(name, "warnPartial"), !name %in% c("check.bounds", "show.error.messages", "OutDec", "scipen"))
  stopifnot(name != "warn" || max(value, getOption("warn")) < 2L)
  usual <- options(structure(list(value), names = name))
  on.exit(options(usual))
  getOption(name)
}

.is_interactive <- function(call) interactive()

.has_namespace <- function(package, call) requireNamespace(package, quietly = TRUE)

.is_scipen_plain <- function(call) getOption("scipen") == 0

.attached_packages <- function(call) .packages()

.is_attached <- function(package, call) identical(package %in% .packages(), TRUE) && !getOption("verbose")

.environment_variables <- function(names, unset, call) Sys.getenv(names, unset)

.holds_environment <- function(x) {
  parts <- c(if (is.list(x) || is.expression(x)) as.list(unclass(x)), attributes(x))
  is.environment(x) || any(vapply(parts, .holds_environment, NA))
}
