# Making, repeating and relabelling vectors.

class_entry(AsIs, pure_methods)

# A length or an extent that the user gave, as an integer.
.as_extent <- function(n) {
  if (is.list(n)) .lacks("a list as a length")
  is_odd <- is.object(n) || is.character(n) || length(n) != 1L ||
    (is.double(n) && isTRUE(abs(n) >= 2^31 | (n < 0 & n > -1)))
  if (is_odd) .left_to_r("a length is not one count")
  if (is.na(n) || n < 0) stop("invalid length")
  as.integer(n)
}

# Evaluates arguments in the order that R's function does, which matters where they draw or fail.
.in_order <- function(...) list(...)

.bare <- function(x) {
  attributes(x) <- NULL
  x
}

.shaped_like <- function(x, model) {
  attributes(x) <- attributes(model)
  x
}

.laid_out_like <- function(x, model) {
  if (is.null(attr(model, "dim"))) return(.named(x, attr(model, "names")))
  .with_dim(x, attr(model, "dim"), attr(model, "dimnames"))
}

.check_flags <- function(...) for (flag in list(...)) if (length(flag) != 1L || is.na(flag)) stop("invalid argument")

.named <- function(x, labels) {
  if (!is.null(labels)) names(x) <- labels
  x
}

# The n elements of x, recycled, at positions at(1), ..., at(n), with no attributes.
.gather <- function(x, n, at) {
  if (is.list(x)) {
    lapply(seq_len(n), function(i) x[[(at(i) - 1L) %% length(x) + 1L]])
  } else {
    .like(.tabulate(n, function(i) .cycle(x, at(i))), x)
  }
}

.gather_named <- function(x, n, at) .named(.gather(x, n, at), if (!is.null(names(x))) .gather(names(x), n, at))

.recycled_to <- function(x, n) .gather(x, n, function(i) i)

# Where some items have NA, a short vector is filtered in all, since a sort of a filter can be a network.
.without_na <- function(x) {
  is_complete <- .usually_complete(!anyNA(x))
  if ((.is_shared(is_complete) || length(x) > 128L) && is_complete) x else x[!is.na(x)]
}

# How many of 1, ..., n pass `test`, which holds up to some point and not after it.
.bisect <- function(n, test) {
  low <- 0L
  high <- n
  while (low < high) {
    middle <- .halfway(low, high)
    if (test(middle)) low <- middle else high <- middle - 1L
  }
  low
}

entry(c(numeric, double, integer, logical), pure, structural, probe(counts, f(x), f(0L), fails(f(-x))))
numeric <- function(length = 0L) vector("double", length)
double <- function(length = 0L) vector("double", length)
integer <- function(length = 0L) vector("integer", length)
logical <- function(length = 0L) vector("logical", length)

entry(character, pure, probe(counts, character(x), character(0L), fails(character(-x))))
character <- function(length = 0L) .tabulate(.as_extent(length), function(i) "")

# R gives an empty vector back as it is, in place of its repetition.
.keeps_when_empty <- function(x) !is.null(attributes(x)) && !.usually(length(x) > 0L)

entry(rep, pure, patterned, internal_generic,
  example(rep(x, n)),
  probe(gappy, rep(x, 2L), rep(x, each = 2L, length.out = 5L), rep(x, 1:4))
)
rep <- function(x, times = 1L, length.out = NA, each = 1L, ...) {
  .in_order(times, length.out, each, ...)
  if (is.null(x)) return(if (!missing(length.out)) .lacks("`length.out` for NULL"))
  if (length(length.out) != 1L || length(each) != 1L) .lacks("`length.out` or `each` of a length other than one")
  copies <- .as_extent(.pick(is.na(each), 1L, each))
  source <- if (missing(each)) function(i) i else function(i) (i - 1L) %/% copies + 1L
  if (.keeps_when_empty(x)) return(if (isTRUE(length.out > 0)) .left_to_r("nothing is repeated") else x)
  if (!missing(length.out) && .usually(!is.na(length.out))) {
    if (copies == 0L && length.out > 0) .stop_unless_empty(x, "invalid 'each' argument")
    if (is.list(x) && .decided(length(x) == 0L)) return(vector("list", length.out))
    .gather_named(x, .as_extent(length.out), source)
  } else if (.usually(length(times) != 1L)) {
    if (is.character(times) || any(times < 0 & times > -1 | times >= 2^31, na.rm = TRUE)) {
      .left_to_r("`times` are not counts")
    }
    are_counts <- length(times) == length(x) * copies && !anyNA(times) && all(times >= 0)
    if (!are_counts) .stop_unless_empty(x, "invalid 'times' argument")
    ends <- cumsum(as.integer(times))
    .gather_named(x, sum(as.integer(times)), function(i) source(.bisect(length(ends), function(k) ends[k] < i) + 1L))
  } else {
    if (!isTRUE(times >= 0 & times < Inf) && length(x) == 0L) .left_to_r("nothing is repeated")
    .gather_named(x, length(x) * copies * .as_extent(times), source)
  }
}

# R's rep() gives an empty vector back without a look at most of its arguments.
.stop_unless_empty <- function(x, message) if (length(x) == 0L) .left_to_r("nothing is repeated") else stop(message)

# rep.int() and rep_len() use a method of rep() where there is one.
.has_rep_method <- function(x) {
  if (is.null(oldClass(x)) || inherits(x, c("table", "ts"))) return(FALSE)
  inherits(x, c("factor", "Date")) || .lacks("repeating an object of this class")
}

.as_repeated <- function(x) {
  if (is.factor(x) && !.static(.repeated_factors_keep_names()) && !.keeps_when_empty(x)) unname(x) else x
}

entry(rep.int, pure, patterned, takes_any_class, internal_generic, dispatches_on(rep),
  probe(picks, rep.int(sizes[x], 2L)),
  probe(gappy, rep.int(x, 2L))
)
rep.int <- function(x, times) {
  if (is.null(x)) .left_to_r("NULL is repeated")
  rep(if (.has_rep_method(x)) .as_repeated(x) else .bare(x), times)
}

entry(rep_len, pure, patterned, takes_any_class, internal_generic, dispatches_on(rep),
  probe(picks, rep_len(sizes[x], 4L)),
  probe(gappy, rep_len(x, 5L))
)
rep_len <- function(x, length.out) {
  if (is.null(x)) .lacks("rep_len() of NULL")
  if (.has_rep_method(x)) return(rep(.as_repeated(x), length.out = length.out))
  n <- .as_extent(length.out)
  if (!.keeps_when_empty(x)) .recycled_to(x, n) else if (n == 0L) x else .left_to_r("nothing is repeated")
}

entry(rev, pure, keeps_formula, probe(picks, rev(days[x] - days[1L])), probe(gappy, rev(x), rev(x[0L])))
rev <- function(x) {
  if (is.null(x) || .keeps_when_empty(x)) return(x)
  n <- length(x)
  if (length(dim(x)) == 1L || is.object(x)) x[n + 1L - seq_len(n)] else .gather_named(x, n, function(i) n + 1L - i)
}

.lagged_difference <- function(x, lag) {
  if (is.matrix(x)) {
    rows <- seq_len(max(nrow(x) - lag, 0L))
    .with_class(unclass(x)[rows + lag, , drop = FALSE] - unclass(x)[rows, , drop = FALSE], oldClass(x))
  } else if (length(dim(x)) == 1L) {
    places <- seq_len(max(length(x) - lag, 0L))
    .with_class(unclass(x)[places + lag] - unclass(x)[places], oldClass(x))
  } else {
    n <- max(length(x) - lag, 0L)
    .with_class(.gather_named(x, n, function(i) i + lag) - .recycled_to(x, n), oldClass(x))
  }
}

entry(diff, pure,
  probe(picks, diff(days[x])),
  probe(gappy, diff(x), diff(x, 2L, 1L), diff(x > 0, 9L), diff(matrix(x, 2L), 3L))
)
diff <- function(x, lag = 1L, differences = 1L, ...) {
  if (is.null(x)) return(NULL)
  if (length(lag) != 1L || length(differences) != 1L || lag < 1L || differences < 1L) {
    stop("'lag' and 'differences' must be integers >= 1")
  }
  if (length(dim(x)) > 2L || is.list(x)) .lacks("the differences of an array or a list")
  if (lag != trunc(lag) || is.factor(x)) .lacks("a fractional `lag`, or the differences of a factor")
  is_cut_off <- !.static(.short_differences_keep_form()) && (is.logical(x) || !is.null(dim(x)))
  if (is_cut_off && !.usually(lag * differences < NROW(x))) return(unclass(x)[0L])
  result <- .lagged_difference(x, as.integer(lag))
  for (turn in seq_len(differences - 1L)) result <- .lagged_difference(result, as.integer(lag))
  result
}

entry(`length<-`, pure, internal_generic, takes_any_class, example(`length<-`(x, n)), probe(gappy, f(x, 5L)))
`length<-` <- function(x, value) {
  if (is.logical(value)) stop("invalid value")
  n <- .as_extent(value)
  if (is.null(x)) .lacks("setting the length of NULL")
  if (!is.null(attributes(unname(x))) && !.usually(n != length(x))) return(x)
  labels <- names(x)
  if (!is.null(labels)) labels <- .tabulate(n, function(i) .pick(i <= length(x), labels[i], ""))
  .named(.bare(x)[seq_len(n)], labels)
}

entry(lengths, pure, knows_named_matrices, internal_generic, dispatches_on(length, `[[`),
  probe(gappy, lengths(list(a = x, 1)))
)
lengths <- function(x, use.names = TRUE) {
  if (is.call(x)) stop("'x' must be a list or atomic vector")
  counts <- c(integer(0L), unlist(lapply(x, length), use.names = FALSE))
  if (!is.array(x)) return(.named(counts, if (use.names) names(x)))
  .named(.with_dim(counts, dim(x), if (use.names) dimnames(x)), if (use.names && length(dim(x)) > 1L) names(x))
}

entry(unname, pure, structural, takes_any_class, probe(gappy, each_form))
unname <- function(obj, force = FALSE) {
  if (!is.null(.held_names(obj))) names(obj) <- NULL
  if (!is.null(dimnames(obj))) dimnames(obj) <- NULL
  obj
}

entry(I, probe(numbers, I(x)))
I <- function(x) .with_class(x, unique(c("AsIs", attr(x, "class"))))

entry(structure, pure, patterned, takes_any_class, calls_same_generics,
  example(structure(x, a = y)),
  probe(gappy, structure(x, a = 1))
)
structure <- function(.Data, ...) {
  if (is.null(.Data)) .left_to_r("NULL is given a structure")
  values <- list(...)
  for (k in seq_along(values)) {
    name <- names(values)[k]
    name <- switch(name, .Dim = "dim", .Dimnames = "dimnames", .Names = "names", .Label = "levels", .Tsp = "tsp", name)
    if (name == "class" && is.double(.Data) && "factor" %in% values[[k]]) storage.mode(.Data) <- "integer"
    attr(.Data, name) <- values[[k]]
  }
  .Data
}

entry(replace, pure, calls_same_generics, forces_first_late, example(replace(x, n, p)), probe(gappy, replace(x, 2L, 0)))
replace <- function(x, list, values) {
  x[list] <- values
  x
}

entry(append, pure, example(append(x, y, n)), probe(gappy, append(x, 7, 1L)))
append <- function(x, values, after = length(x)) {
  .in_order(x, after)
  if (is.object(after)) .lacks("an object as `after`")
  # The first argument of c() gives the class.
  if ((is.object(x) || is.object(values)) && .decided(after == 0)) return(c(values, x))
  if (missing(after)) return(c(x, values))
  if (after < 0 || after != trunc(after)) .lacks("a negative or fractional `after`")
  kept <- min(as.integer(after), length(x))
  c(x[seq_len(kept)], values, x[kept + seq_len(length(x) - kept)])
}

# x[kept, drop = FALSE], under which an array of one dimension stays one.
.undropped <- function(x, kept) {
  if (length(dim(x)) != 1L || .usually(length(kept) > 1L)) return(x[kept])
  labels <- if (!is.null(dimnames(x))) .named(list(names(x)[kept]), names(dimnames(x)))
  .with_class(.with_dim(.bare(x)[kept], length(kept), labels), if (inherits(x, "table")) oldClass(x[c(1L, 1L)]))
}

entry(as.vector, pure, structural, internal_generic,
  probe(gappy, as.vector(x), as.vector(x > 1), as.vector(matrix(x, 2L)))
)
as.vector <- function(x, mode = "any") {
  if (is.list(x) && (mode == "any" || mode == "list")) return(x)
  switch(mode,
    any = if (is.atomic(x) || is.null(x)) .bare(x) else .lacks("as.vector() of what is no vector"),
    numeric = ,
    double = as.double(x),
    integer = as.integer(x),
    logical = as.logical(x),
    character = as.character(unclass(x)),
    list = if (is.object(x)) .lacks("this `mode` for an object") else as.list(x),
    .lacks("this `mode`")
  )
}

entry(`%||%`, takes_any_class, calls_same_generics, probe(gappy, dim(x) %||% x, x %||% stop("no")))
`%||%` <- function(x, y) if (is.null(x)) y else x

entry(as.list, pure, probe(gappy, as.list(x), as.list(x > 1), as.list(matrix(x, 2L))))
as.list <- function(x, ...) {
  if (is.language(x) && ...length() > 0L) .lacks("more arguments beside code")
  if (is.list(x)) x else lapply(x, function(element) element)
}

.rows_kept <- function(x, keep) if (.usually(all(keep))) as.vector(x) else as.vector(x)[keep]
