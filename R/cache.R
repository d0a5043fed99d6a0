# Where the disk cache is, and what it holds. rust/runtime reads and writes it.

gpuCache <- function(clear = FALSE) {
  check_flag(clear, "clear")
  files <- checked(.Call(C_list_cache, cache_place(), clear), sys.call())
  files <- as_table(files, file = "", kind = "", bytes = 0, last_used = 0)
  files$last_used <- .POSIXct(files$last_used)
  if (clear) invisible(files) else files
}

# The disk cache's folder and the build that it must match, or NULL for no disk cache.
cache_place <- function() {
  folder <- getOption("gpuapply.cache_dir")
  if (is.null(folder)) return(list(folder = state$default_cache_dir, build = state$build))
  if (isFALSE(folder)) return(NULL)
  if (!is.character(folder) || length(folder) != 1L || is.na(folder) || !nzchar(folder)) {
    stop_argument("The option `gpuapply.cache_dir` must be NULL, FALSE or the path of a folder.")
  }
  list(folder = path.expand(folder), build = state$build)
}

default_cache_dir <- function() {
  is_test <- nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_")) || Sys.getenv("TESTTHAT") == "true"
  if (is_test) file.path(tempdir(), "gpuapply") else tools::R_user_dir("gpuapply", "cache")
}

# Differs between any two builds of the compiler or its library, even of one version. Plans hold constants that R
# worked out, so R's version counts too.
build_stamp <- function(binary) {
  sources <- tools::md5sum(c(library_files(), library_files("setup")))
  versions <- c(getNamespaceVersion("gpuapply"), R.version.string)
  paste(c(versions, binary$size, as.double(binary$mtime), sources), collapse = " ")
}
