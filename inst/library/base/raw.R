# Raw vectors within FUN, as their numbers. FUN returns what it makes of them, and not the vectors themselves.

class_entry(.raw, pure_methods, stand_in)

.raw <- function(values) .with_class(list(values = values), ".raw")

.returned_raw <- function(x) .unsupported("FUN cannot return a raw vector; return as.integer() of it")

.raw_values <- function(x) {
  if (.stands_in_as(x, ".raw")) return(.parts(x)$values)
  if (!.is_shared(x) || !.static(.is_plain_raw(x))) .lacks("this value beside a raw vector")
  as.integer(x)
}

entry(as.raw, pure, internal_generic, example(as.integer(as.raw(n))), probe(wholes, as.integer(as.raw(x))))
as.raw <- function(x) {
  if (!.is_number(x) || !isTRUE(all(x >= 0 & x < 256))) .left_to_r("a value is no byte")
  .raw(as.integer(x))
}

entry(intToBits, pure,
  example(as.integer(intToBits(n))),
  probe(wholes, as.integer(intToBits(x - 3L)), rev(intToBits(x)[1:5]) == 1)
)
intToBits <- function(x) {
  if (!.is_number(x) || anyNA(x) || any(abs(x) >= 2^31)) .left_to_r("a value is no integer")
  values <- as.integer(x)
  .raw(.tabulate(32L * length(values), function(i) {
    value <- .cycle(values, (i - 1L) %/% 32L + 1L)
    # The bits of a negative number are the opposites of those of -1 less it.
    bitwXor(bitwAnd(bitwShiftR(abs(value + (value < 0L)), (i - 1L) %% 32L), 1L), as.integer(value < 0L))
  }))
}

entry(charToRaw, pure, takes_text, example(as.integer(charToRaw(s))), probe(counts, as.integer(charToRaw(words[x]))))
charToRaw <- function(x) {
  codes <- utf8ToInt(x)
  if (any(codes > 127L)) .left_to_r("a code point is not ASCII")
  .raw(codes)
}

entry(rawToChar, pure, example(rawToChar(charToRaw(s))), probe(counts, rawToChar(rev(charToRaw(words[x])))))
rawToChar <- function(x, multiple = FALSE) stop("argument 'x' must be a raw vector")

rawToChar..raw <- function(x, multiple = FALSE) intToUtf8(.raw_values(x), multiple)

length..raw <- function(x) length(.raw_values(x))
seq_along..raw <- function(along.with) seq_len(length(along.with))
as.integer..raw <- function(x, ...) .raw_values(x)
as.double..raw <- function(x, ...) as.double(.raw_values(x))
as.numeric..raw <- function(x, ...) as.double(.raw_values(x))
as.logical..raw <- function(x, ...) .raw_values(x) != 0L
as.character..raw <- function(x, ...) sprintf("%02x", 0:255)[.raw_values(x) + 1L]
strtoi..raw <- function(x, ...) strtoi(as.character(x), ...)
rev..raw <- function(x) .raw(rev(.raw_values(x)))
head..raw <- function(x, ...) .raw(head(.raw_values(x), ...))
tail..raw <- function(x, ...) .raw(tail(.raw_values(x), ...))

`[..raw` <- function(x, i) {
  values <- .raw_values(x)[i]
  .raw(replace(values, is.na(values), 0L))
}

`[[..raw` <- function(x, i) .raw(.raw_values(x)[[i]])

Ops..raw <- function(e1, e2) {
  if (!.is_comparison(.Generic)) .lacks("this operator on raw vectors")
  operand <- function(e) if (!.stands_in(e) && is.numeric(e) && !is.object(e)) e else .raw_values(e)
  do.call(.Generic, list(operand(e1), operand(e2)))
}
