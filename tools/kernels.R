# Shows which kernels a change alters. No kernel is built or run.
#
#   Rscript tools/kernels.R emit FOLDER [CASES...]            writes those of the installed gpuapply
#   Rscript tools/kernels.R compare BEFORE AFTER [CASES...]   each is such a folder, or a library that has gpuapply
#
# CASES are files or folders in the corpus's format, by default all of tests/corpus. Each case gets a `.plan`, with its
# rules or its refusal, and a `.cl` for each schedule below.

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))

# The interpreter stands for a small GPU. The corpus's cases are small, so left to choose, they would use few mappings.
schedules <- list(
  gpu = list(device = quote(gpuapply:::interpreter())),
  warp = list(device = quote(gpuapply:::interpreter()), lanes = 32),
  cpu = list(device = "cpu", lanes = 1)
)

explained <- function(call, env, schedule) {
  options(gpuapply.device = eval(schedule$device), gpuapply.lanes = schedule$lanes)
  explain <- function() suppressMessages(suppressWarnings(eval(bquote(gpuapply::gpuExplain(.(call))), env)))
  utils::capture.output(explanation <- tryCatch(explain(), error = identity))
  explanation
}

emit_case <- function(call, env, stem) {
  for (name in names(schedules)) {
    explanation <- explained(call, env, schedules[[name]])
    has_failed <- inherits(explanation, "error")
    if (name == names(schedules)[[1L]]) {
      plan <- if (has_failed) conditionMessage(explanation) else utils::capture.output(print(explanation))
      writeLines(plan, paste0(stem, ".plan"))
      if (has_failed) break
    }
    writeLines(if (has_failed) conditionMessage(explanation) else explanation$source, paste0(stem, ".", name, ".cl"))
  }
}

emit_file <- function(path, folder) {
  folder <- file.path(folder, tools::file_path_sans_ext(basename(path)))
  dir.create(folder, recursive = TRUE)
  env <- new.env(parent = globalenv())
  cases <- 0L
  env$same_as_base <- function(name, call, ...) {
    cases <<- cases + 1L
    stem <- sprintf("%02d-%.40s", cases, gsub("[^A-Za-z0-9]+", "-", name))
    emit_case(substitute(call), parent.frame(), file.path(folder, stem))
  }
  set.seed(1, kind = "Mersenne-Twister")
  tryCatch(sys.source(path, env, keep.source = TRUE), error = function(error) {
    writeLines(conditionMessage(error), file.path(folder, "stopped.plan"))
  })
  cases
}

# Each file gets a process of its own, so that no plan or method of one can serve another.
emit <- function(folder, places) {
  if (length(dir(folder)) > 0L) stop(folder, " is not empty.", call. = FALSE)
  if (length(places) == 0L) places <- list.dirs(file.path(dirname(script), "..", "tests", "corpus"), recursive = FALSE)
  files_in <- function(place) if (dir.exists(place)) dir(place, "\\.R$", full.names = TRUE, recursive = TRUE) else place
  paths <- unlist(lapply(places, files_in))
  loadNamespace("gpuapply")
  options(gpuapply.cache_dir = FALSE)
  cores <- max(2L, getOption("mc.cores"))
  cases <- parallel::mclapply(paths, emit_file, folder, mc.preschedule = FALSE, mc.cores = cores)
  is_done <- vapply(cases, is.integer, NA)
  if (!all(is_done)) stop("R crashed in ", toString(paths[!is_done]), call. = FALSE)
  writeLines(sprintf("%d cases in %s", sum(unlist(cases)), folder))
}

# The folder of a library's kernels outlives this process, so that they can be read.
kernels_of <- function(place, cases) {
  if (!dir.exists(place)) stop("There is no folder ", place, call. = FALSE)
  if (!file.exists(file.path(place, "gpuapply", "DESCRIPTION"))) return(place)
  folder <- tempfile("kernels-", dirname(tempdir()))
  arguments <- shQuote(c(script, "emit", folder, cases))
  status <- system2(file.path(R.home("bin"), "Rscript"), arguments, env = paste0("R_LIBS=", shQuote(place)))
  if (status != 0L) stop("Found no kernels for ", place, call. = FALSE)
  folder
}

compare <- function(before, after) {
  files <- sort(union(dir(before, recursive = TRUE), dir(after, recursive = TRUE)))
  sides <- lapply(c(before, after), file.path, files)
  sums <- lapply(sides, tools::md5sum)
  differs <- !(sums[[1L]] == sums[[2L]]) %in% TRUE
  writeLines(sprintf("%s: %s bytes, now %s", files, file.size(sides[[1L]]), file.size(sides[[2L]]))[differs])
  share <- function(ending) sprintf("%d of %d", sum(differs[endsWith(files, ending)]), sum(endsWith(files, ending)))
  writeLines(sprintf("%s kernels and %s plans differ", share(".cl"), share(".plan")))
  if (any(differs)) writeLines(paste("See: diff -ru", before, after))
  quit(status = as.integer(any(differs) || length(files) == 0L))
}

arguments <- commandArgs(TRUE)
if (length(arguments) >= 2L && arguments[[1L]] == "emit") {
  emit(arguments[[2L]], arguments[-(1:2)])
} else if (length(arguments) >= 3L && arguments[[1L]] == "compare") {
  compare(kernels_of(arguments[[2L]], arguments[-(1:3)]), kernels_of(arguments[[3L]], arguments[-(1:3)]))
} else {
  stop("Usage: kernels.R emit FOLDER [CASES...] | compare BEFORE AFTER [CASES...]", call. = FALSE)
}
