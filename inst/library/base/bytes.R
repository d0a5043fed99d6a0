# Strings that an item builds. Each is a run of code points, and short ones become strings of a pool again.

class_entry(.bytes, pure_methods, stand_in)

# `alphabet` is shared, and has every code point that may be among `codes`. `starts` count from 0.
.bytes <- function(codes, starts, sizes, alphabet) {
  .with_class(list(codes = codes, starts = starts, sizes = sizes, alphabet = alphabet), ".bytes")
}

.is_bytes <- function(x) .stands_in_as(x, ".bytes")

.as_bytes <- function(x) {
  if (.is_bytes(x)) return(x)
  choices <- .enumerated(if (is.null(x)) character() else x)
  layout <- .code_points(choices$values)
  sizes <- layout$sizes[choices$places]
  if (anyNA(sizes)) .left_to_r("a string is NA, or is not valid text")
  .bytes(layout$codes, layout$starts[choices$places], sizes, layout$alphabet)
}

# Strings of these sizes, whose code point k of string i is `code(i, k)`.
.built_bytes <- function(sizes, alphabet, code) {
  starts <- cumsum(sizes) - sizes
  codes <- integer(sum(sizes))
  for (i in seq_along(sizes)) for (k in seq_len(sizes[[i]])) codes[[starts[[i]] + k]] <- code(i, k)
  .bytes(codes, starts, sizes, alphabet)
}

.packed_bytes <- function(x) {
  x <- .parts(x)
  .built_bytes(x$sizes, x$alphabet, function(i, k) x$codes[[x$starts[[i]] + k]])
}

# Set-up lists every short string of the alphabet, so that all that works on strings works on these.
.as_strings_if_short <- function(x) {
  parts <- .parts(x)
  listed <- .short_strings(parts$alphabet)
  if (!.always(all(parts$sizes <= listed$longest))) return(x)
  listed$strings[.tabulate(length(parts$sizes), function(i) {
    place <- 0L
    for (k in seq_len(min(parts$sizes[[i]], listed$longest))) {
      place <- place * length(parts$alphabet) + listed$digits[[parts$codes[[parts$starts[[i]] + k]]]]
    }
    place + 1L
  })]
}

.returned_bytes <- function(x) {
  packed <- .parts(.packed_bytes(x))
  .quiet_step("strings_of_codes", packed$codes, packed$sizes)
}

.picked_bytes <- function(x, places) {
  x <- .parts(x)
  if (anyNA(places)) .left_to_r("an index picks no string")
  .bytes(x$codes, x$starts[places], x$sizes[places], x$alphabet)
}

.places_in_bytes <- function(x, i) {
  if (is.character(i)) .lacks("a name as an index into built strings") else seq_along(x)[i]
}

length..bytes <- function(x) length(.parts(x)$sizes)
seq_along..bytes <- function(along.with) seq_len(length(along.with))
names..bytes <- function(x) NULL
inherits..bytes <- function(x, what, which = FALSE) inherits("", what, which)
is.character..bytes <- function(x) TRUE
is.na..bytes <- function(x) logical(length(x))
as.character..bytes <- function(x, ...) x
unname..bytes <- function(obj) obj
nzchar..bytes <- function(x) .parts(x)$sizes > 0L
`[..bytes` <- function(x, i) .picked_bytes(x, .places_in_bytes(x, i))
`[[..bytes` <- function(x, i) .picked_bytes(x, seq_along(x)[[i]])
rev..bytes <- function(x) .picked_bytes(x, rev(seq_along(x)))
rep..bytes <- function(x, ...) .picked_bytes(x, rep(seq_along(x), ...))
head..bytes <- function(x, ...) .picked_bytes(x, head(seq_along(x), ...))
tail..bytes <- function(x, ...) .picked_bytes(x, tail(seq_along(x), ...))

`names<-..bytes` <- function(x, value) if (is.null(value)) x else `names<-`(.as_late_text(x), value)

nchar..bytes <- function(x, type = "chars") {
  if (type != "chars") .lacks("the width or the bytes of built strings")
  .parts(x)$sizes
}

c..bytes <- function(...) {
  are_strings <- is.null(...names()) && !.needs_late_text(...)
  for (part in list(...)) are_strings <- are_strings && (.is_bytes(part) || is.null(attributes(part)))
  if (.decided(are_strings)) .joined_bytes(...) else .joined_text(...)
}

.joined_bytes <- function(...) {
  if (!is.null(...names())) .lacks("names for built strings")
  parts <- lapply(list(...), function(part) {
    if (!.is_bytes(part) && !is.null(attributes(part))) .lacks("names for built strings")
    .as_bytes(part)
  })
  .chained_bytes(parts, .joint_alphabet(lapply(parts, .alphabet)))
}

.alphabet <- function(x) .parts(x)$alphabet

# Whether a list of any length holds only built strings, of one alphabet.
.are_bytes_alike <- function(parts) {
  first <- .unchecked(parts[[1L]])
  if (!.is_bytes(first) || !.is_shared(.alphabet(first))) return(FALSE)
  is_alike <- function(part) .is_bytes(part) && identical(.alphabet(part), .alphabet(first))
  .usually(length(parts) > 0L && all(.flattened(lapply(parts, is_alike))))
}

.chained_bytes <- function(parts, alphabet = .alphabet(parts[[1L]])) {
  packed <- lapply(parts, function(part) .parts(.packed_bytes(part)))
  field <- function(name) .flattened(lapply(packed, function(part) part[[name]]))
  sizes <- field("sizes")
  .bytes(field("codes"), cumsum(sizes) - sizes, sizes, alphabet)
}

.substrings <- function(x, first, last, size) {
  if (!is.numeric(first) || !is.numeric(last) || anyNA(first) || anyNA(last) || !length(first) || !length(last)) {
    .left_to_r("a place in a string is missing")
  }
  if (!.is_bytes(x) && !is.null(attributes(x))) .lacks("parts of strings with names, at places that differ by item")
  x <- .parts(.as_bytes(x))
  skipped <- function(i) as.integer(min(max(.cycle(first, i), 1), .cycle(x$sizes, i) + 1L)) - 1L
  end <- function(i) as.integer(max(min(.cycle(last, i), .cycle(x$sizes, i)), 0))
  starts <- .tabulate(size, function(i) .cycle(x$starts, i) + skipped(i))
  .as_strings_if_short(.bytes(x$codes, starts, .tabulate(size, function(i) max(end(i) - skipped(i), 0L)), x$alphabet))
}

# `parts` are recycled and put side by side, and then one after the other if there is a `collapse`.
.pasted_bytes <- function(parts, sep, collapse) {
  count <- .recycled_size(parts, FALSE)
  parts <- lapply(parts, function(part) .parts(.as_bytes(part)))
  between <- .parts(.as_bytes(c(sep, if (is.null(collapse)) "" else collapse)))
  size_of <- function(part, i) if (length(part$sizes) == 0L) 0L else .cycle(part$sizes, i)
  sizes <- .tabulate(count, function(i) {
    sum(unlist(lapply(parts, size_of, i)), (length(parts) - 1L) * between$sizes[[1L]])
  })
  total <- sum(sizes) + max(count - 1L, 0L) * between$sizes[[2L]]
  codes <- integer(total)
  used <- 0L
  add <- function(part, i, size) {
    for (k in seq_len(size)) codes[[used + k]] <<- part$codes[[.cycle(part$starts, i) + k]]
    used <<- used + size
  }
  for (i in seq_len(count)) {
    add(between, 2L, (i > 1L) * between$sizes[[2L]])
    for (k in seq_along(parts)) {
      if (.static(k) > 1L) add(between, 1L, between$sizes[[1L]])
      add(parts[[k]], i, size_of(parts[[k]], i))
    }
  }
  if (!is.null(collapse)) sizes <- total
  alphabet <- .joint_alphabet(lapply(c(parts, list(between)), function(part) part$alphabet))
  .as_strings_if_short(.bytes(codes, cumsum(sizes) - sizes, sizes, alphabet))
}

# Whole numbers as R writes them: a double with an exponent where that is shorter.
.digits_as_bytes <- function(x) {
  exponent_width <- if (is.integer(x)) 99L else 4L
  x <- as.double(x)
  powers <- c(1, cumprod(rep(10, 15L)))
  counts <- .tabulate(length(x), function(i) max(sum(powers <= x[[i]]), 1L))
  shown <- .tabulate(length(x), function(i) max(counts[[i]] - sum(x[[i]] %% powers[-1L] == 0), 1L))
  scientific <- shown + (shown > 1L) + exponent_width
  .built_bytes(pmin(counts, scientific), c(43L, 46L, 48:57, 101L), function(i, k) {
    digit <- function(at) 48L + as.integer(x[[i]] %/% powers[[counts[[i]] - at + 1L]] %% 10)
    left <- scientific[[i]] - k
    if (counts[[i]] <= scientific[[i]] || k == 1L) return(digit(k))
    if (left < 4L) return(c(48L + (counts[[i]] - 1L) %% 10L, 48L + (counts[[i]] - 1L) %/% 10L, 43L, 101L)[[left + 1L]])
    if (k == 2L) 46L else digit(k - 1L)
  })
}

.integers_of_bytes <- function(x, base) {
  x <- .parts(x)
  values <- strtoi(.letters_of(x$alphabet), base)
  .tabulate(length(x$sizes), function(i) {
    digits <- values[match(x$codes[x$starts[[i]] + seq_len(x$sizes[[i]])], x$alphabet)]
    total <- 0
    for (digit in digits) total <- total * base + digit
    if (base < 2L || length(digits) == 0L || !isTRUE(total < 2^31)) .left_to_r("a string is not plain digits")
    as.integer(total)
  })
}

entry(strrep, pure, takes_text, example(strrep(s, n)), probe(counts, strrep(words[x], x * 3L)))
strrep <- function(x, times) {
  if (length(x) != 1L || length(times) != 1L || !isTRUE(times >= 0)) .lacks("strrep() of several strings or counts")
  .named(.pasted_bytes(list(.picked_bytes(.as_bytes(x), rep(1L, times))), "", ""), if (is.character(x)) names(x))
}

# `change` is R's own function, which set-up applies to each letter of the alphabet.
.translated <- function(x, change) {
  x <- .parts(.packed_bytes(x))
  changed <- .codes_of_letters(change(.letters_of(x$alphabet)))
  .bytes(changed[match(x$codes, x$alphabet)], x$starts, x$sizes, .joint_alphabet(list(changed)))
}

toupper..bytes <- function(x) .translated(x, toupper)
tolower..bytes <- function(x) .translated(x, tolower)

entry(utf8ToInt, pure, example(utf8ToInt(s)), probe(counts, utf8ToInt(words[x])))
utf8ToInt <- function(x) {
  if (!is.character(x) || length(x) != 1L) stop("argument should be a character vector of length 1")
  .check_no_latin1(x)
  .parts(.packed_bytes(.as_bytes(x)))$codes
}

utf8ToInt..bytes <- function(x) {
  if (length(x) != 1L) stop("argument should be a character vector of length 1")
  .parts(.packed_bytes(x))$codes
}

entry(intToUtf8, pure, takes_numbers, example(intToUtf8(n + 64L)), probe(counts, f(x + 64:70), f(x + 64:66, TRUE)))
intToUtf8 <- function(x, multiple = FALSE) {
  codes <- as.integer(x)
  if (!isTRUE(all(codes >= 1L & codes <= 127L))) .left_to_r("a code point is not ASCII")
  if (.static(multiple)) return(.letters_of(1:127)[codes])
  .as_strings_if_short(.bytes(codes, 0L, length(codes), 1:127))
}
