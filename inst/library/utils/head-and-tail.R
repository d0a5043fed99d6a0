# The first and last parts of an object.

# How many of `extent` elements head() and tail() keep.
.kept_count <- function(extent, n) {
  if (length(n) != 1L) .lacks("`n` of a length other than one")
  if (is.character(n) || is.object(n)) .lacks("a string or an object for `n`")
  if (is.na(n)) stop("invalid 'n'")
  .pick(n < 0, max(extent + n, 0L), min(n, extent))
}

entry(head, pure, example(head(x), head(d, n)), probe(gappy, head(x, -1L), head(matrix(x), 2L)))
head <- function(x, n = 6L, ...) {
  if (length(dim(x)) > 2L) .lacks("head() of an array")
  kept <- seq_len(as.integer(.kept_count(NROW(x), n)))
  if (is.matrix(x)) x[kept, , drop = FALSE] else .undropped(x, kept)
}

entry(tail, pure, probe(gappy, tail(x, 2L), tail(matrix(x), 2L, keepnums = FALSE)))
tail <- function(x, n = 6L, keepnums = TRUE, ...) .last_part(x, n, keepnums)

tail.table <- function(x, n = 6L, keepnums = FALSE, ...) {
  if (!is.array(x)) .lacks("tail() of a table with no extents, such as a summary")
  .last_part(x, n, keepnums)
}

.last_part <- function(x, n, keepnums) {
  if (length(dim(x)) > 2L) .lacks("tail() of an array")
  extent <- NROW(x)
  count <- as.integer(ceiling(.kept_count(extent, n)))
  kept <- extent - count + seq_len(count)
  if (!is.matrix(x)) return(.undropped(x, kept))
  result <- x[kept, , drop = FALSE]
  if (keepnums && is.null(rownames(x))) {
    if (!.is_shared(extent)) .lacks("row labels for a matrix whose height differs by item")
    rownames(result) <- format(sprintf("[%d,]", seq_len(extent)), justify = "right")[kept]
  }
  result
}
