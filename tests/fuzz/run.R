#!/usr/bin/env Rscript
# Holds gpuapply against base R on random programs. README.md beside this file gives the options.

defaults <- c(
  engine = "interpreter", seeds = "1:200", processes = "1", lanes = "1,32", shrink = "60", hunt = "differs", show = "",
  case = "", wild = "0.1", size = "Inf", seconds = "Inf", patience = "120", programs = "calls"
)
seeds_per_process <- 100L

now <- function() as.double(Sys.time())

load_fuzzer <- function(folder, env = new.env(parent = globalenv())) {
  env$corpus <- new.env(parent = globalenv())
  sys.source(file.path(folder, "..", "corpus", "run.R"), env$corpus)
  for (part in c("grammar", "programs", "inputs", "judge", "loops", "shrink")) {
    sys.source(file.path(folder, paste0(part, ".R")), env, keep.source = FALSE)
  }
  env
}

oclgrind_library <- function() Sys.glob(file.path(c("/usr/lib*/oclgrind", "/usr/local/lib"), "liboclgrind-rt.so"))[1L]

# Oclgrind takes the place of the OpenCL loader, so this must come before any call. It reports on standard error.
use_oclgrind <- function() {
  if (is.na(oclgrind_library())) stop("Oclgrind is not installed")
  Sys.setenv(
    OPENCL_DYLIB_PATH = oclgrind_library(), OCLGRIND_DATA_RACES = 1, OCLGRIND_UNINITIALIZED = 1,
    OCLGRIND_MAX_ERRORS = 3,
    # Optimised code hides overruns of private arrays.
    OCLGRIND_BUILD_OPTIONS = paste("-cl-opt-disable", Sys.getenv("OCLGRIND_BUILD_OPTIONS"))
  )
  "Oclgrind Simulator"
}

engine_of <- function(name, lanes) {
  device <- switch(name, interpreter = gpuapply:::interpreter(), oclgrind = use_oclgrind(), name)
  list(device = device, lanes = suppressWarnings(as.integer(lanes)))
}

as_text <- function(case) {
  unlist(lapply(if (identical(case[[1L]], quote(`{`))) as.list(case)[-1L] else list(case), deparse, 200L))
}

case_of <- function(seed, settings, fuzzer) {
  if (nzchar(settings$case)) return(fuzzer$block_of(as.list(parse(settings$case))))
  if (settings$programs == "loops") return(fuzzer$draw_loop_case(seed))
  fuzzer$draw_case(seed, as.double(settings$wild), as.double(settings$size))
}

one_line <- function(text, width) substr(gsub("\\s+", " ", text), 1L, width)

print_shrunk <- function(case, found, engine, settings, fuzzer) {
  symptom <- function(it) paste(it$kind, substr(gsub("[^a-z]|attribute", "", it$why), 1L, 7L))
  fails <- function(smaller) symptom(fuzzer$judge_case(smaller, engine)) == symptom(found)
  case <- fuzzer$shrink(case, fails, as.double(settings$shrink))
  writeLines(c(paste("# Shrunk:", one_line(fuzzer$judge_case(case, engine)$why, 300L)), as_text(case)))
}

# Prints each seed before it runs, so that a crash can be laid at its door, and then its verdict and its seconds.
work <- function(seeds, settings, fuzzer) {
  compiler::enableJIT(0L)
  mem.maxVSize(2048)
  set.seed(1)
  engine <- engine_of(settings$engine, strsplit(settings$lanes, ",")[[1L]])
  for (seed in seeds) {
    start <- now()
    if (start > as.double(settings$deadline)) break
    writeLines(paste("@ begun", seed, Sys.getpid()))
    flush(stdout())
    case <- case_of(seed, settings, fuzzer)
    found <- fuzzer$judge_case(case, engine)
    seconds <- now() - start
    if (found$kind %in% c("differs", settings$hunt)) {
      writeLines(paste("#", one_line(found$why, 300L)))
      flush(stdout())
      if (as.double(settings$shrink) > 0) print_shrunk(case, found, engine, settings, fuzzer)
    }
    writeLines(sprintf("@ %s %d %.3f %s", found$kind, seed, seconds, one_line(found$why, 200L)))
  }
}

parse_verdicts <- function(lines) {
  columns <- data.frame(kind = character(), seed = integer(), seconds = double(), why = character())
  utils::strcapture("^@ (\\w+) (\\d+) ([0-9.]+) (.*)", lines, columns)
}

# What a new process prints. One that is silent for too long is killed, since a driver at work heeds no milder signal.
watch_process <- function(arguments, patience) {
  log <- tempfile(as.character(Sys.getpid()))
  on.exit(unlink(log))
  file.create(log)
  command <- paste(shQuote(c(file.path(R.home("bin"), "Rscript"), arguments)), collapse = " ")
  system(sprintf("(%s; echo; echo @ ended) >> %s 2>&1", command, shQuote(log)), wait = FALSE)
  repeat {
    Sys.sleep(0.1)
    printed <- readLines(log, warn = FALSE)
    if ("@ ended" %in% printed) return(utils::head(printed, -2L))
    starts <- grep("^@ begun", printed, value = TRUE)
    if (length(starts) > 0L && now() - as.double(file.mtime(log)) > patience) {
      tools::pskill(as.integer(sub(".* ", "", starts[[1L]])), tools::SIGKILL)
      return(structure(printed, is_killed = TRUE))
    }
  }
}

# The verdicts of these seeds, from as many new processes as it takes, up to the deadline.
supervise <- function(seeds, script, arguments, settings) {
  if (length(seeds) == 0L || now() > settings$deadline) return(parse_verdicts(character()))
  share <- c(sprintf("--work=%d:%d", seeds[[1L]], max(seeds)), sprintf("--deadline=%f", settings$deadline))
  printed <- watch_process(c(script, arguments, share), as.double(settings$patience) + as.double(settings$shrink))
  is_start <- startsWith(printed, "@ begun")
  is_remark <- !startsWith(printed, "@ ")
  if (!any(is_start) && any(is_remark)) stop(paste(printed, collapse = "\n"))
  begun <- seeds[seq_len(sum(is_start))]
  found <- parse_verdicts(printed[!is_start & !is_remark])
  # A remark is a failing case, or the complaint of a driver such as Oclgrind, and follows its seed's line.
  owners <- seeds[pmax(cumsum(is_start), 1L)]
  for (seed in unique(owners[is_remark])) {
    writeLines(c(paste("## Seed", seed), utils::head(printed[owners == seed & is_remark], 120L), ""))
    found$kind[found$seed == seed] <- "differs"
  }
  for (seed in setdiff(begun, found$seed)) {
    is_stuck <- isTRUE(attr(printed, "is_killed")) && !seed %in% owners[is_remark]
    writeLines(sprintf("## Seed %d: %s", seed, if (is_stuck) "stuck" else "R ended early"))
    found <- rbind(found, data.frame(kind = if (is_stuck) "stuck" else "differs", seed = seed, seconds = NA, why = ""))
  }
  flush(stdout())
  rbind(found, supervise(setdiff(seeds, begun), script, arguments, settings))
}

summarise <- function(found, fuzzer) {
  kinds <- factor(found$kind, fuzzer$verdicts)
  for (kind in c("same", "replayed", "refused")) {
    counts <- utils::head(sort(table(substr(found$why[kinds == kind & nzchar(found$why)], 1L, 90L)), decreasing = TRUE), 12L)
    writeLines(sprintf("%s %4d  %s", kind, counts, names(counts)))
  }
  slowest <- utils::head(found[order(found$seconds, decreasing = TRUE), ], 5L)
  writeLines(sprintf(
    "seconds a program: mean %.3f, median %.3f; slowest seeds: %s", mean(found$seconds, na.rm = TRUE),
    stats::median(found$seconds, na.rm = TRUE), toString(sprintf("%d (%.1f)", slowest$seed, slowest$seconds))
  ))
  writeLines(sprintf(
    "fuzz: %d programs; %s; %.1f%% ran with no replay",
    nrow(found), paste(table(kinds), levels(kinds), collapse = ", "), 100 * mean(kinds == "same")
  ))
  any(kinds == "differs")
}

main <- function(arguments) {
  script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
  settings <- as.list(defaults)
  settings[sub("^--([a-z]+)=.*", "\\1", arguments)] <- sub("^[^=]*=", "", arguments)
  unknown <- setdiff(names(settings), c(names(defaults), "work", "deadline"))
  if (length(unknown) > 0L) stop("unknown option: ", toString(unknown))
  if (is.null(settings$deadline)) settings$deadline <- now() + as.double(settings$seconds)
  range_of <- function(text) do.call(seq, as.list(rep_len(as.integer(strsplit(text, ":")[[1L]]), 2L)))
  fuzzer <- load_fuzzer(dirname(script))
  if (nzchar(settings$show)) return(writeLines(as_text(case_of(as.integer(settings$show), settings, fuzzer))))
  if (nzchar(settings$case)) return(work(0L, settings, fuzzer))
  if (!is.null(settings$work)) return(work(range_of(settings$work), settings, fuzzer))

  seeds <- range_of(settings$seeds)
  processes <- as.integer(settings$processes)
  # Each process gets a few batches, so that all end at about the same time.
  size <- min(seeds_per_process, ceiling(length(seeds) / if (processes > 1L) 4L * processes else 1L))
  batches <- split(seeds, (seq_along(seeds) - 1L) %/% size)
  # This process never touches OpenCL, so it may fork.
  found <- parallel::mclapply(
    batches, supervise, script, arguments, settings, mc.cores = processes, mc.preschedule = FALSE
  )
  for (batch in found) if (!is.data.frame(batch)) stop("a process failed: ", batch)
  quit(status = as.integer(summarise(do.call(rbind, found), fuzzer)))
}

if (sys.nframe() == 0L) main(commandArgs(TRUE))
