# The types of items whose regular values are all stored in the highest. `results$kinds` holds four to a byte, from the
# low bits up, as indices from 0 into `kind_names`.

kind_names <- c("logical", "integer", "double")

kind_of <- function(value) match(typeof(value), kind_names) - 1L

item_kinds <- function(results, items = seq_len(results$items)) {
  if (is.null(results$kinds)) return(rep.int(kind_of(results$values), length(items)))
  bitwAnd(bitwShiftR(as.integer(results$kinds[(items + 3) %/% 4]), (items - 1L) %% 4L * 2L), 3L)
}

packed_kinds <- function(kinds) {
  as.raw(colSums(matrix(c(kinds, integer(-length(kinds) %% 4L)), 4L) * 4^(0:3)))
}

set_kinds <- function(results, items, kinds) {
  changes <- kinds - item_kinds(results, items)
  if (all(changes == 0L)) return(invisible())
  packed <- results$kinds
  if (is.null(packed)) packed <- rep.int(packed_kinds(item_kinds(results, 1:4)), ceiling(results$items / 4))
  bytes <- (items + 3) %/% 4
  by_byte <- rowsum(changes * 4^((items - 1L) %% 4L), bytes, reorder = FALSE)
  packed[unique(bytes)] <- as.raw(as.integer(packed[unique(bytes)]) + by_byte)
  results$kinds <- packed
}

# Most often one of the first items has the stored type, so the search goes by blocks that grow.
highest_kind <- function(results) {
  highest <- done <- 0
  while (done < results$items && highest < kind_of(results$values)) {
    items <- done + seq_len(min(done + 16, 1e5, results$items - done))
    highest <- max(highest, item_kinds(results, items))
    done <- done + length(items)
  }
  highest
}
