#!/usr/bin/env Rscript
# Holds gpuapply against base R on random programs. README.md beside this file gives the options.

defaults <- c(
  engine = "interpreter", seeds = "1:200", processes = "1", lanes = "1,32", shrink = "60", hunt = "differs", show = "",
  case = "", wild = "0.1"
)
seeds_per_process <- 100L
# A process is stopped when it takes this long for each of its seeds, or for all its shrinking.
seconds_per_seed <- 20

load_fuzzer <- function(folder, env = new.env(parent = globalenv())) {
  env$corpus <- new.env(parent = globalenv())
  sys.source(file.path(folder, "..", "corpus", "run.R"), env$corpus)
  for (part in c("grammar", "programs", "inputs", "judge", "shrink")) {
    sys.source(file.path(folder, paste0(part, ".R")), env, keep.source = FALSE)
  }
  env
}

oclgrind_library <- function() Sys.glob(c("/usr/lib*/oclgrind/liboclgrind-rt.so", "/usr/local/lib/liboclgrind-rt.so"))[1L]

# Oclgrind takes the place of the OpenCL loader, so this must come before any call. It reports on standard error.
use_oclgrind <- function() {
  if (is.na(oclgrind_library())) stop("Oclgrind is not installed")
  Sys.setenv(
    OPENCL_DYLIB_PATH = oclgrind_library(), OCLGRIND_DATA_RACES = 1, OCLGRIND_UNINITIALIZED = 1, OCLGRIND_MAX_ERRORS = 3,
    # Optimised code hides overruns of private arrays.
    OCLGRIND_BUILD_OPTIONS = paste("-cl-opt-disable", Sys.getenv("OCLGRIND_BUILD_OPTIONS"))
  )
  "Oclgrind Simulator"
}

engine_of <- function(name, lanes) {
  device <- switch(name, interpreter = gpuapply:::interpreter(), oclgrind = use_oclgrind(), default = NULL, name)
  list(device = device, lanes = suppressWarnings(as.integer(lanes)))
}

as_text <- function(case) {
  unlist(lapply(if (identical(case[[1L]], quote(`{`))) as.list(case)[-1L] else list(case), deparse, 200L))
}

# Prints each seed before it runs, so that a crash can be laid at its door, and then its verdict.
work <- function(seeds, settings, fuzzer) {
  compiler::enableJIT(0L)
  mem.maxVSize(2048)
  set.seed(1)
  engine <- engine_of(settings$engine, strsplit(settings$lanes, ",")[[1L]])
  for (seed in seeds) {
    writeLines(paste("@ begun", seed))
    flush(stdout())
    case <- if (nzchar(settings$case)) fuzzer$block_of(as.list(parse(settings$case))) else fuzzer$draw_case(seed, as.double(settings$wild))
    found <- fuzzer$judge_case(case, engine)
    if (found$kind %in% c("differs", settings$hunt)) {
      symptom <- function(it) paste(it$kind, substr(gsub("[^a-z]|attribute", "", it$why), 1L, 7L))
      fails <- function(smaller) symptom(fuzzer$judge_case(smaller, engine)) == symptom(found)
      case <- fuzzer$shrink(case, fails, as.double(settings$shrink))
      why <- c(fuzzer$judge_case(case, engine)$why, found$why)
      writeLines(c(paste0("# Seed ", seed, ": ", substr(gsub("\\s+", " ", why[nzchar(why)][[1L]]), 1L, 300L)), as_text(case)))
    }
    writeLines(paste("@", found$kind, seed, substr(gsub("\\s+", " ", found$why), 1L, 200L)))
  }
}

# The verdict lines of these seeds, from as many new processes as it takes.
supervise <- function(seeds, script, arguments, settings) {
  if (length(seeds) == 0L) return(character())
  printed <- suppressWarnings(system2(
    file.path(R.home("bin"), "Rscript"), shQuote(c(script, arguments, sprintf("--work=%d:%d", seeds[[1L]], max(seeds)))),
    stdout = TRUE, stderr = TRUE, timeout = seconds_per_seed * length(seeds) + 5 * as.double(settings$shrink)
  ))
  begun <- sum(startsWith(printed, "@ begun"))
  if (begun == 0L) stop(paste(printed, collapse = "\n"))
  lines <- printed[startsWith(printed, "@ ") & !startsWith(printed, "@ begun")]
  # Anything else is a failing case, or the complaint of a driver such as Oclgrind, which follows its seed's line.
  owners <- seeds[pmax(cumsum(startsWith(printed, "@ begun")), 1L)]
  for (seed in unique(owners[!startsWith(printed, "@ ")])) {
    writeLines(c(paste("## Seed", seed), utils::head(printed[owners == seed & !startsWith(printed, "@ ")], 120L), ""))
    lines[startsWith(sub("^@ \\w+ ", "", lines), paste0(seed, " "))] <- paste("@ differs", seed)
  }
  if (length(lines) < begun) {
    writeLines(sprintf("# Seed %d: R crashed or hung", seeds[[begun]]))
    lines <- c(lines, paste("@ differs", seeds[[begun]]))
  }
  flush(stdout())
  c(lines, supervise(seeds[-seq_len(begun)], script, arguments, settings))
}

summarise <- function(lines, fuzzer) {
  kinds <- factor(sub("^@ (\\w+).*", "\\1", lines), fuzzer$verdicts)
  for (kind in c("replayed", "refused")) {
    reasons <- sub("^@ \\w+ \\d+ ", "", lines[kinds == kind])
    counts <- utils::head(sort(table(substr(reasons, 1L, 90L)), decreasing = TRUE), 12L)
    writeLines(sprintf("%s %4d  %s", kind, counts, names(counts)))
  }
  writeLines(sprintf(
    "fuzz: %d programs; %s; %.1f%% ran with no replay",
    length(lines), paste(table(kinds), levels(kinds), collapse = ", "), 100 * mean(kinds == "same")
  ))
  any(kinds == "differs")
}

main <- function(arguments) {
  script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
  settings <- as.list(defaults)
  settings[sub("^--([a-z]+)=.*", "\\1", arguments)] <- sub("^[^=]*=", "", arguments)
  unknown <- setdiff(names(settings), c(names(defaults), "work"))
  if (length(unknown) > 0L) stop("unknown option: ", toString(unknown))
  range_of <- function(text) do.call(seq, as.list(rep_len(as.integer(strsplit(text, ":")[[1L]]), 2L)))
  fuzzer <- load_fuzzer(dirname(script))
  if (nzchar(settings$show)) return(writeLines(as_text(fuzzer$draw_case(as.integer(settings$show), as.double(settings$wild)))))
  if (nzchar(settings$case)) return(work(0L, settings, fuzzer))
  if (!is.null(settings$work)) return(work(range_of(settings$work), settings, fuzzer))

  seeds <- range_of(settings$seeds)
  processes <- as.integer(settings$processes)
  batches <- split(seeds, (seq_along(seeds) - 1L) %/% min(seeds_per_process, ceiling(length(seeds) / processes)))
  # This process never touches OpenCL, so it may fork.
  lines <- parallel::mclapply(batches, supervise, script, arguments, settings, mc.cores = processes, mc.preschedule = FALSE)
  lines <- unlist(lines)
  if (length(lines) != length(seeds) || !all(startsWith(lines, "@ "))) stop("a process failed: ", lines[!startsWith(lines, "@ ")][1L])
  quit(status = as.integer(summarise(lines, fuzzer)))
}

if (sys.nframe() == 0L) main(commandArgs(TRUE))
