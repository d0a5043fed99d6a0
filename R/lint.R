# gpuLint() reads code (lint-syntax.R), follows its variables (lint-flow.R), and judges each use of a device
# (lint-devices.R). It runs none of the code.

gpuLint <- function(x) {
  findings <- if (is.function(x)) {
    lint_function(x)
  } else if (is.character(x) && !anyNA(x)) {
    do.call(rbind, c(list(finding()), lapply(r_files_in(x), lint_file)))
  } else {
    stop_argument("`x` must be a function, or the paths of files or folders.")
  }
  structure(findings, row.names = seq_len(nrow(findings)), class = c("gpuapply_lints", "data.frame"))
}

print.gpuapply_lints <- function(x, ...) {
  if (!all(names(finding()) %in% names(x))) return(NextMethod())
  writeLines(sprintf("%s:%d:%d: %s", x$file, x$line, x$column, x$message))
  invisible(x)
}

finding <- function(file = character(), place = integer(), code = character(), message = character()) {
  data.frame(file, line = utils::head(place, 1L), column = utils::tail(place, 1L), code, message)
}

r_files_in <- function(paths) {
  absent <- paths[!file.exists(paths)]
  if (length(absent) > 0L) stop_argument(paste0("There is no file or folder \"", absent[[1L]], "\"."))
  unique(unlist(lapply(paths, function(path) {
    if (dir.exists(path)) list.files(path, "\\.[Rr]$", recursive = TRUE, full.names = TRUE) else path
  })))
}

lint_file <- function(path) {
  bytes <- if (file.access(path, 4L) == 0L) readBin(path, "raw", file.size(path))
  if (is.null(bytes) || any(bytes == 0L)) {
    reason <- if (is.null(bytes)) "The file may not be read." else "The file is binary or UTF-16: save it as UTF-8."
    return(finding(path, c(1L, 1L), "unreadable", reason))
  }
  # A letter in place of each byte of another encoding keeps names valid and columns right.
  text <- sub("^\ufeff", "", iconv(rawToChar(bytes), "UTF-8", "UTF-8", sub = "x"))
  lint_lines(strsplit(text, "\r\n|\r|\n")[[1L]], path)
}

# Source that R has kept is padded, so that its lines and columns are those of its file.
lint_function <- function(f) {
  source <- attr(f, "srcref")
  if (is.null(source)) return(lint_lines(if (!is.primitive(f)) deparse(f), "<function>"))
  lines <- as.character(source)
  lines[[1L]] <- paste0(strrep(" ", source[[5L]] - 1L), lines[[1L]])
  file <- setdiff(attr(source, "srcfile")$filename, c("", "<text>"))
  lint_lines(c(character(source[[1L]] - 1L), lines), c(file, "<function>")[[1L]])
}

lint_lines <- function(lines, file) {
  parsed <- tryCatch(parse_lines(lines), error = identity)
  if (inherits(parsed, "error")) return(syntax_finding(conditionMessage(parsed), file))
  findings <- tryCatch(
    lapply(follow_program(placed_code(parsed)), function(found) do.call(finding, c(file, found))),
    stackOverflowError = function(condition) list(finding(file, c(1L, 1L), "unreadable", "The code nests too deeply."))
  )
  findings <- do.call(rbind, c(list(finding()), unname(findings)))
  findings[order(findings$line, findings$column), ]
}

# Most of the parser's messages begin with a line and a column.
syntax_finding <- function(message, file) {
  parts <- regmatches(message, regexec("^(<text>:([0-9]+):([0-9]+): )?([^\n]*)", message))[[1L]]
  place <- pmax(as.integer(parts[3:4]), 1L, na.rm = TRUE)
  finding(file, place, "syntax_error", paste0("R cannot parse this: ", parts[[5L]], "."))
}
