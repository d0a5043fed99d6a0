# Missing cases.

class_entry(omit, pure_methods)

entry(complete.cases, pure, ignores_class, probe(gappy, complete.cases(x)))
complete.cases <- function(...) {
  complete <- NULL
  for (part in list(...)) {
    if (is.null(part)) next
    for (column in if (is.list(part)) unclass(part) else list(part)) {
      if (is.null(column) || is.list(column)) .lacks("missing cases in NULL, or in a column that is a list")
      known <- if (is.matrix(column)) rowSums(is.na(column)) == 0 else !is.na(unclass(column))
      if (!is.null(complete) && length(known) != length(complete)) stop("not all arguments have the same length")
      complete <- if (is.null(complete)) .bare(known) else complete & .bare(known)
    }
  }
  if (is.null(complete)) stop("no input has determined the number of cases")
  complete
}

.with_omitted <- function(kept, omitted) {
  if (length(omitted) > 0L) attr(kept, "na.action") <- structure(omitted, class = "omit")
  kept
}

entry(na.omit, pure, example(na.omit(d)), probe(gappy, na.omit(x)))
na.omit <- function(object, ...) {
  if (is.list(object) || length(dim(object)) > 2L || .usually_complete(!anyNA(object))) return(object)
  if (length(dim(object)) == 1L) stop("incorrect number of dimensions")
  if (!is.matrix(object)) return(.with_omitted(object[!is.na(object)], which(is.na(object))))
  # R lists the rows in the order in which it meets their missing cells.
  omitted <- unique((which(is.na(.bare(object))) - 1) %% nrow(object) + 1)
  .with_omitted(object[-omitted, , drop = FALSE], .named(omitted, rownames(object)[omitted]))
}

entry(na.omit.data.frame, method, probe(picks, na.omit(frame[x, ])))
na.omit.data.frame <- function(object, ...) {
  complete <- complete.cases(object)
  kept <- .frame_cells(object, which(complete), drop = FALSE)
  if (.usually_complete(all(complete))) return(kept)
  attr(kept, "na.action") <- .later(function() {
    structure(which(!complete), names = as.character(attr(object, "row.names"))[!complete], class = "omit")
  })
  kept
}
