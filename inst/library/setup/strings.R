# Code points of shared strings.

.has_latin1 <- function(...) any(Encoding(as.character(unlist(list(...)))) == "latin1")

# Those of all the strings, end to end. The size of one that is NA or not valid is NA.
.code_points <- function(strings) {
  strings <- enc2utf8(as.character(strings))
  is_valid <- !is.na(strings) & validUTF8(strings)
  codes <- utf8ToInt(paste(strings[is_valid], collapse = ""))
  sizes <- replace(integer(length(strings)), is_valid, nchar(strings[is_valid]))
  list(
    codes = codes, starts = cumsum(sizes) - sizes, sizes = replace(sizes, !is_valid, NA), alphabet = sort(unique(codes))
  )
}

.joint_alphabet <- function(alphabets) sort(unique(c(integer(), unlist(alphabets))))

.letters_of <- function(alphabet) intToUtf8(alphabet, multiple = TRUE)

.codes_of_letters <- function(letters) vapply(enc2utf8(letters), utf8ToInt, 0L, USE.NAMES = FALSE)

# All strings of up to the `longest` size that keeps them few. Each is at the number, from 0, that its letters' `digits`
# spell.
.short_strings <- function(alphabet) {
  letters <- .letters_of(alphabet)
  strings <- last <- ""
  longest <- 0L
  while (longest < 1L || length(letters) > 1L && length(last) * length(letters) <= 4096L) {
    last <- paste0(rep(last, each = length(letters)), letters)
    strings <- c(strings, last)
    longest <- longest + 1L
  }
  list(
    strings = strings, longest = longest, digits = replace(integer(max(alphabet, 1L)), alphabet, seq_along(alphabet))
  )
}

# Whether the locale sorts strings of these letters by their code points. Pairs show its contractions and its ties.
.collates_by_code <- function(alphabet) {
  letters <- .letters_of(alphabet)
  strings <- c(letters, outer(letters, letters, paste0))
  length(letters) <= 128L && identical(order(strings), order(strings, method = "radix"))
}

.is_fixed_pattern <- function(pattern, fixed) {
  is.character(pattern) && !is.na(pattern) && nzchar(pattern) && (isTRUE(fixed) || !grepl("[][{}().*+?^$|\\]", pattern))
}

.are_ascii <- function(texts) all(is.na(texts) | !is.na(iconv(texts, "latin1", "ASCII")))

.matches_of_each <- function(texts, pattern, ...) lapply(texts, function(text) gregexpr(pattern, text, ...)[[1L]])
