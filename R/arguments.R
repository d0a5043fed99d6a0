# Tests of arguments that several exports share.

check_flag <- function(value, name) {
  if (!is.logical(value) || length(value) != 1L || is.na(value)) {
    stop_argument(paste0("`", name, "` must be TRUE or FALSE."))
  }
}

is_text <- function(x) is.character(x) && length(x) > 0L && !anyNA(x)

is_count <- function(x, least) is.numeric(x) && isTRUE(x >= least & x < 2^52 & x == trunc(x))
