# R's internal functions of text, where its own source comes to them with strings that have a class.

.internal.tolower <- function(x) .shaped_like(tolower(.bare(x)), x)

.internal.toupper <- function(x) .shaped_like(toupper(.bare(x)), x)

.internal.substr <- function(x, start, stop) {
  if (!.are_single_and_shared(start, stop)) .lacks("parts of strings with a class, at places that differ by item")
  .shaped_like(substr(.bare(x), start, stop), x)
}

.internal.startsWith <- function(x, prefix) startsWith(.bare(x), prefix)

.internal.endsWith <- function(x, suffix) endsWith(.bare(x), suffix)

.internal.strsplit <- function(x, split, fixed, perl, useBytes) {
  if (useBytes) .lacks("`useBytes`")
  strsplit(unclass(x), split, fixed, perl)
}

.internal.paste <- function(parts, sep, collapse, recycle0) {
  as_text <- function(part) {
    if (.stands_in(part) || !is.object(part)) return(part)
    text <- as.character(part)
    if (!is.character(text)) .left_to_r("a method gives no text")
    if (.stands_in(text)) text else .bare(text)
  }
  do.call(paste, c(lapply(unname(parts), as_text), list(sep = sep, collapse = collapse, recycle0 = recycle0)))
}

.internal.paste0 <- function(parts, collapse, recycle0) .internal.paste(parts, "", collapse, recycle0)
