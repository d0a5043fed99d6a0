# Environments of an item's own. Each is a list that two closures share.

new.env <- function(hash = TRUE, parent, size = 29L) {
  variables <- list()
  put <- function(name, value) {
    if (is.null(value)) .lacks("NULL as a variable of an environment")
    variables[[name]] <<- value
  }
  .with_class(list(get = function(name) variables[[name]], put = put), ".environment")
}

`[[..environment` <- function(x, name) {
  if (!is.character(name)) stop("wrong arguments for subsetting an environment")
  .parts(x)$get(.static(name))
}

`$..environment` <- function(x, name) .parts(x)$get(name)

.with_variable <- function(x, name, value) {
  if (!is.character(name)) stop("wrong args for environment subassignment")
  .parts(x)$put(.static(name), value)
  x
}

`[[<-..environment` <- function(x, name, value) .with_variable(x, name, value)

`$<-..environment` <- function(x, name, value) .with_variable(x, name, value)

# get() in a list or an environment that has the name itself.
.variable_in <- function(place, name) {
  value <- if (is.list(place) || typeof(place) == "environment") place[[name]]
  if (is.null(value)) .lacks("get() of a variable that is NULL or lies elsewhere")
  value
}
