# Text. R works on every value that an item can hold, and the item picks its own. Where those are too many, the item
# builds strings as bytes.R says.

# A shared vector `values` and the place of each element of x in it.
.enumerated <- function(x) {
  if (is.factor(x)) x <- as.character.factor(x)
  if (is.character(x)) x <- unclass(x)
  if (is.list(x) || is.double(x) || !is.null(attr(x, "class"))) .lacks("text made from an item's doubles")
  if (is.integer(x)) {
    if (any(x < -999L | x > 9999L, na.rm = TRUE)) .lacks("text made from an integer outside -999 to 9999")
    places <- .tabulate(length(x), function(i) .pick(is.na(.cycle(x, i)), 1L, .cycle(x, i) + 1001L))
    return(list(values = c(NA, -999:9999), places = places))
  }
  values <- if (is.character(x)) unique(c(.pool(x), NA)) else c(FALSE, TRUE, NA)
  list(values = values, places = match(x, values))
}

# f(x), for an f that treats each element alone and that R can apply to shared values.
.via_pool <- function(x, f) {
  .by_form(x, function(x) {
    choices <- .enumerated(x)
    if (!.is_shared(choices$values)) .lacks("text made from a value whose type differs by item")
    f(choices$values)[choices$places]
  })
}

.text_like <- function(x, f) if (is.character(x)) .shaped_like(.via_pool(x, f), x) else .via_pool(x, f)

.check_shared <- function(...) {
  for (argument in list(...)) {
    if (!.is_shared(argument)) .lacks("text work on more than one argument that differs by item")
    if (length(argument) > 1L) .lacks("text work with a vector beside the argument that differs by item")
  }
}

# Whether its class only says how its values are laid out, and so has no part in their text.
.is_layout <- function(x) !.stands_in(x) && inherits(x, c("table", "ts"))

entry(as.character, pure, internal_generic, dispatches_on(as.vector), text_of_first, options(OutDec, scipen),
  example(as.character(n)),
  probe(counts, as.character(x))
)
as.character <- function(x, ...) {
  .in_order(...)
  if (is.language(x) && ...length() > 0L) .lacks("more arguments beside code")
  if (.is_layout(x)) x <- .bare(x)
  if (is.numeric(x) && is.null(oldClass(x))) return(.whole_or_late_text(x))
  if (is.null(x)) character(0L) else if (is.character(x)) .bare(x) else .via_pool(x, function(v) as.character(v))
}

# Small whole numbers are the usual case, and their text serves as a name or a level.
.whole_or_late_text <- function(x) {
  if (.always(.is_listed_number(x))) return(.via_pool(as.integer(x), as.character))
  is_spelled <- .static(.is_scipen_plain(.this_call())) && isTRUE(all(x == trunc(x) & x >= 0 & x < 1e15))
  if (.always(is_spelled)) .digits_as_bytes(x) else .late_text("as.character", length(x), x)
}

entry(c(toupper, tolower), pure, example(f(s)), probe(counts, f(words[x])))
toupper <- function(x) .text_like(x, function(v) toupper(v))
tolower <- function(x) .text_like(x, function(v) tolower(v))

entry(nchar, pure, internal_generic, example(nchar(s)), probe(counts, nchar(words[x])))
nchar <- function(x, type = "chars", allowNA = FALSE, keepNA = NA) {
  .check_shared(type, allowNA, keepNA)
  if (.static(startsWith(type, "b"))) .check_no_latin1(x)
  .laid_out_like(.via_pool(x, function(v) nchar(v, type, allowNA, keepNA)), x)
}

# An item knows a string by its characters, and not by its bytes.
.check_no_latin1 <- function(x) {
  if (is.character(x) && !.stands_in(x) && .static(.may_be_latin1(x))) .left_to_r("strings are in Latin-1")
}

.are_single_and_shared <- function(...) {
  holds <- TRUE
  for (value in list(...)) holds <- holds && .is_shared(value) && .static(length(value) == 1L)
  holds
}

entry(substr, pure, takes_text,
  example(substr(s, 1, 1)),
  probe(counts, substr(words[x], 2L, 3L), substr(words, x, 9))
)
substr <- function(x, start, stop) {
  if (.is_bytes(x) || !.are_single_and_shared(start, stop)) return(.substrings(x, start, stop, length(x)))
  .text_like(x, function(v) substr(v, start, stop))
}

entry(substring, pure, takes_text, example(substring(s, 1:2, n)), probe(counts, substring(words[x], 1:3, x)))
substring <- function(text, first, last = 1000000L) {
  if (.are_single_and_shared(first, last)) return(substr(text, first, last))
  .substrings(text, first, last, if (length(text) == 0L) 0L else max(length(text), length(first), length(last)))
}

entry(`substr<-`, pure, takes_text,
  example(`substr<-`(s, n, n, "z")),
  probe(counts, `substr<-`(words[x], 2L, x, "XYZ"))
)
`substr<-` <- function(x, start, stop, value) {
  if (length(x) != 1L || length(start) != 1L || length(stop) != 1L || length(value) != 1L) {
    .lacks("several parts at once")
  }
  if (!is.character(x) || !is.character(value) || !isTRUE(start >= 1 && stop >= start)) .left_to_r("a part is empty")
  last <- min(trunc(stop), nchar(x), trunc(start) + nchar(value) - 1L)
  pieces <- list(
    substr(x, 1L, start - 1L), substr(value, 1L, last - trunc(start) + 1L), substring(x, last + 1L, nchar(x))
  )
  .pasted_bytes(pieces, "", NULL)
}

entry(chartr, pure, takes_text, forces_first_late,
  example(chartr("a", "b", s)),
  probe(counts, chartr("a-c", "ABC", words[x]))
)
chartr <- function(old, new, x) {
  .check_shared(old, new)
  (if (.is_bytes(x)) .translated else .text_like)(x, function(v) chartr(old, new, v))
}

.test_affix <- function(x, affix, test) {
  .check_shared(affix)
  if (!is.character(x)) stop("non-character object(s)")
  .via_pool(x, test)
}

entry(startsWith, pure, example(startsWith(s, "a")), probe(counts, startsWith(words[x], "b")))
startsWith <- function(x, prefix) .test_affix(x, prefix, function(v) startsWith(v, prefix))

entry(endsWith, pure, example(endsWith(s, "b")), probe(counts, endsWith(words[x], "d")))
endsWith <- function(x, suffix) .test_affix(x, suffix, function(v) endsWith(v, suffix))

entry(grepl, pure, takes_text, forces_first_late, example(grepl("a", s)), probe(counts, grepl("[A-Z]", words[x])))
grepl <- function(pattern, x, ignore.case = FALSE, perl = FALSE, fixed = FALSE) {
  force(x)
  if (.is_bytes(x)) return(.holds_pattern(x, .fixed_pattern(pattern, fixed, ignore.case)))
  .check_shared(pattern, ignore.case, perl, fixed)
  .via_pool(x, function(v) grepl(pattern, v, ignore.case, perl, fixed))
}

entry(grep, pure, takes_text, forces_first_late,
  example(grep("a", s)),
  probe(counts, grep("b", words[x:1]), grep("^a", c(words, NA)[x:4], value = TRUE, invert = TRUE))
)
grep <- function(pattern, x, ignore.case = FALSE, perl = FALSE, value = FALSE, fixed = FALSE, useBytes = FALSE,
                 invert = FALSE) {
  if (!is.character(x) || !.is_bytes(x) && is.object(x) || useBytes) .lacks("searching what is no plain string")
  if (!is.character(pattern) || anyNA(pattern)) .left_to_r("the pattern is no string")
  .check_flags(value, invert)
  places <- which(grepl(pattern, x, ignore.case, perl, fixed) == !invert)
  if (!value) places else if (.is_bytes(x)) x[places] else .named(.bare(x)[places], names(x)[places])
}

# Whether R can list beforehand the texts that these may have.
.are_listed <- function(parts) {
  holds <- TRUE
  for (part in parts) {
    is_whole <- !.stands_in(part) && !.is_shared(part) && is.numeric(part) && !is.object(part)
    holds <- holds && if (is_whole) .is_listed_number(part) else !.needs_late_text(part)
  }
  holds
}

.is_listed_number <- function(x) {
  .static(.is_scipen_plain(.this_call())) && isTRUE(all(x == trunc(x) & x >= -999 & x <= 9999 | is.na(x) & !is.nan(x)))
}

# paste() spells out NA.
.as_part <- function(x) {
  if (.is_bytes(x)) return(x)
  x <- as.character(x)
  if (.is_shared(x)) paste(x) else if (.usually_complete(!anyNA(x))) x else replace(x, is.na(x), "NA")
}

# The place of the one part that differs by item, if all the others are single values. Otherwise 0.
.only_own_part <- function(parts) {
  own <- integer()
  for (k in seq_along(parts)) if (!.is_shared(parts[[k]]) || .static(length(parts[[k]]) > 1L)) own <- c(own, k)
  if (length(own) == 1L) own else 0L
}

entry(paste, pure, text_of_unnamed, takes_text, dispatches_on(as.character), options(OutDec, scipen),
  example(paste(s, 1.5)),
  probe(counts, paste(words[x], "z"))
)
paste <- function(..., sep = " ", collapse = NULL, recycle0 = FALSE) {
  if (recycle0 || !.is_shared(sep) || !.is_shared(collapse)) .lacks("`recycle0`, or a `sep` that differs by item")
  if (!is.null(collapse) && !is.character(collapse)) stop("invalid 'collapse' argument")
  parts <- unname(list(...))
  for (k in seq_along(parts)) if (.is_layout(parts[[.static(k)]])) parts[[k]] <- .bare(parts[[k]])
  own <- .only_own_part(parts)
  if (!.always(.are_listed(parts))) {
    size <- if (is.null(collapse)) .recycled_size(parts, FALSE) else 1L
    return(.late_text("paste", size, ..., sep = sep, collapse = collapse))
  }
  if (is.null(collapse) && own == 0L && .is_formula_of_two_names(parts)) return(.pasted_pair(parts, sep))
  if (!is.null(collapse) || own == 0L || .is_bytes(parts[[own]])) {
    return(.pasted_bytes(lapply(parts, .as_part), sep, collapse))
  }
  if (is.double(parts[[own]]) && !is.object(parts[[own]])) parts[[own]] <- as.integer(parts[[own]])
  pasted <- function(v) do.call(paste, c(parts[seq_len(own - 1L)], list(v), parts[-seq_len(own)], list(sep = sep)))
  if (length(parts) > 1L && !.usually(length(parts[[own]]) > 0L)) pasted("") else .via_pool(parts[[own]], pasted)
}

entry(paste0, pure, text_of_unnamed, takes_text, dispatches_on(as.character), options(OutDec, scipen),
  example(paste0(n)),
  probe(counts, paste0("z", words[x]))
)
paste0 <- function(..., collapse = NULL, recycle0 = FALSE) {
  paste(..., sep = "", collapse = collapse, recycle0 = recycle0)
}

# Numbers or logicals read from strings.
.parsed <- function(x, mode) {
  choices <- .enumerated(x)
  if (any(.is_unreadable(choices$values, mode)[choices$places])) warning("NAs introduced by coercion")
  .read_quietly(choices$values, mode)[choices$places]
}

# Numbers that compare as the strings of x and y do.
.collation_keys <- function(x, y) {
  ranks <- function(v) .shaped_like(.collation_ranks(.pool(v), .pool(x), .pool(y))[match(v, .pool(v))], v)
  list(ranks(x), ranks(y))
}

entry(strtoi, pure, takes_text,
  example(strtoi(s, 16L)),
  probe(counts, strtoi(words[x], 16L), strtoi(c("9", "017", "0xF")[x]), strtoi(strrep("10", x * 5L), 2L))
)
strtoi <- function(x, base = 0L) {
  .check_shared(base)
  x <- as.character(x)
  if (.is_bytes(x)) .integers_of_bytes(x, as.integer(base)) else .via_pool(x, function(v) strtoi(v, base))
}

entry(nzchar, pure, example(nzchar(s)), probe(counts, nzchar(words[x])))
nzchar <- function(x, keepNA = FALSE) {
  .check_shared(keepNA)
  if (is.factor(x)) stop("'nzchar()' requires a character vector")
  .via_pool(x, function(v) nzchar(v, keepNA))
}

entry(trimws, pure, example(trimws(s)), probe(counts, trimws(words[x])))
trimws <- function(x, which = "both") {
  .check_shared(which)
  .text_like(x, function(v) trimws(v, which))
}

entry(sprintf, pure, text_after_format, takes_text, dispatches_on(as.character, as.double),
  example(sprintf("%d", n)),
  probe(counts, sprintf("%5s", words[x]))
)
sprintf <- function(fmt, ...) {
  .check_shared(fmt)
  if (length(fmt) != 1L || ...length() != 1L || .needs_late_text(...) || .is_bytes(..1)) {
    return(.late_text("sprintf", .recycled_size(list(fmt, ...), TRUE), fmt, ...))
  }
  .via_pool(..1, function(v) sprintf(fmt, v))
}

entry(sub, pure, takes_text, forces_first_late, example(sub("a", "b", s)), probe(counts, sub("a", "z", words[x])))
sub <- function(pattern, replacement, x, ignore.case = FALSE, perl = FALSE, fixed = FALSE) {
  force(x)
  first <- function(cuts) head(cuts, 1L)
  if (.is_bytes(x)) return(.with_replaced(x, .fixed_pattern(pattern, fixed, ignore.case), replacement, first))
  .check_shared(pattern, replacement, ignore.case, perl, fixed)
  .text_like(x, function(v) sub(pattern, replacement, v, ignore.case, perl, fixed))
}

entry(gsub, pure, takes_text, forces_first_late,
  example(gsub("a", "b", s)),
  probe(counts, gsub("[a-c]", "z", words[x]))
)
gsub <- function(pattern, replacement, x, ignore.case = FALSE, perl = FALSE, fixed = FALSE) {
  force(x)
  if (.is_bytes(x)) return(.with_replaced(x, .fixed_pattern(pattern, fixed, ignore.case), replacement, identity))
  .check_shared(pattern, replacement, ignore.case, perl, fixed)
  .text_like(x, function(v) gsub(pattern, replacement, v, ignore.case, perl, fixed))
}

entry(strsplit, pure, example(strsplit(s, "")), probe(counts, strsplit(words[x], ",")))
strsplit <- function(x, split, fixed = FALSE, perl = FALSE) {
  .check_shared(split, fixed, perl)
  if (!is.character(x)) stop("non-character argument")
  .named(.via_pool(x, function(v) strsplit(v, split, fixed, perl)), names(x))
}
