# After each fault the next call works.

local_usual_seed()

fail_driver_call <- function(after) .Call(asNamespace("gpuapply")$C_fail_driver_call, after)
live_bytes <- function() .Call(asNamespace("gpuapply")$C_device_usage)$live_bytes
expect_next_call_works <- function() expect_identical(gpuSapply(c(1, 4), sqrt), c(1, 2))

test_that("Ctrl-C ends an item that loops for ever or for ages", {
  skip_on_os("windows")
  got <- value_in_new_process(with = options("gpuapply.device"), {
    options(gpuapply.device = gpuapply.device)
    endless <- function(n) {
      repeat if (n <= 0) return(n) else n <- n + 1
    }
    lengthy <- function(n) {
      total <- 0
      for (i in seq_len(n)) for (j in seq_len(n)) total <- total / 2 + j
      total
    }
    flat <- function(n) {
      total <- 0
      for (i in seq_len(n)) total <- sqrt(total + exp(sin(total)))
      total
    }
    lapply(list(endless, lengthy, flat), function(f) {
      gpuSapply(c(0L, 0L), f)
      system2("sh", c("-c", shQuote(paste("sleep 1; kill -INT", Sys.getpid()))), wait = FALSE)
      list(tryCatch(gpuSapply(c(0L, 1000000000L), f), interrupt = function(condition) "stopped"), gpuSapply(0:0, f))
    })
  })
  expect_equal(got, rep(list(list("stopped", 0)), 3))
})

test_that("an item's error ends the call, though a later item would never end", {
  setTimeLimit(elapsed = 600)
  withr::defer(setTimeLimit())
  countdown <- function(start) {
    n <- start
    while (n != 0) n <- n - 1
    if (start == 2) cat("two\n")
    if (start == 3) stop("three")
    c(start, n)
  }
  x <- c(rep(1, 20), 2, 3, -1, 2, -1)
  expect_output(expect_error(gpuSapply(x, countdown), "three"), "^two$")
  expect_identical(gpuLastRun()$replayed, 1)
  totals <- numeric(length(x))
  expect_output(expect_error(gpuize(for (i in seq_along(x)) totals[i] <- sum(countdown(x[i]))), "three"), "^two$")
  expect_identical(totals, c(x[1:21], 0, 0, 0, 0))
  # The first item breaks the plan's assumption that a sequence rises.
  expect_error(gpuSapply(c(0, 3, -1, rep(4, 1000)), function(n) sum(countdown(n), 1:n)), "three")
  expect_next_call_works()
})

test_that("a loop ends at its `break`, though a later turn would never end", {
  setTimeLimit(elapsed = 600)
  withr::defer(setTimeLimit())
  steps <- numeric(100)
  gpuize(for (k in 1:100) {
    left <- 2^k
    while (left > 0) left <- left - 1
    steps[k] <- 2^k + left
    if (k == 12) break
  })
  expect_identical(list(k, steps), list(12L, c(2^(1:12), numeric(88))))
})

test_that("an error in code that only R can run ends the call, though a later item would never end", {
  skip_on_cran()
  setTimeLimit(elapsed = 600)
  withr::defer(setTimeLimit())
  countdown <- function(n) {
    if (n == 3) file.exists(n)
    while (n != 0) n <- n - 1
    n + 1
  }
  x <- c(1, 2, 3, -1)
  expect_error(gpuSapply(x, countdown), "invalid 'file' argument")
  totals <- numeric(4)
  expect_error(gpuize(for (i in 1:4) totals[i] <- countdown(x[i])), "invalid 'file' argument")
  expect_identical(totals, c(1, 1, 0, 0))
})

test_that("the items after a cut go back to a device, with their streams, lines and warnings", {
  study <- function(i) {
    if (i == 3L) Sys.getpid()
    if (i %% 4L == 0L) cat(i, "\n")
    if (i == 9L) warning("nine")
    i + runif(1)
  }
  outcome <- function() evaluate_promise(gpuSapply(1:10, study, .seed = 1))
  whole <- outcome()
  uncut <- gpuapply:::run_on_device
  withr::defer(utils::assignInNamespace("run_on_device", uncut, "gpuapply"))
  utils::assignInNamespace("run_on_device", ns = "gpuapply", function(job, FUN, items, settings, results) {
    fault <- uncut(job, FUN, items, settings, results)
    if (items == 10) list2env(list(cut = 3, replay = `$<-`(results$replay, "items", 3:10)), results)
    fault
  })
  expect_identical(outcome(), whole)
  expect_identical(gpuLastRun()[c("items", "replayed")], list(items = 10, replayed = 2))

  labelled <- function(i) if (i == 3L) Sys.getpid() * 0 else setNames(1:2, i / c(3, 7))
  expect_identical(gpuSapply(1:10, labelled), sapply(1:10, labelled))
  misfit <- function(i) if (i == 3L) Sys.getpid() else if (i == 8L) stop("eight") else if (i == 5L) 0.5 else i
  expect_error(gpuVapply(1:10, misfit, 1L), "must be type")
})

test_that("Ctrl-C ends an hour's worth of short items", {
  skip_on_os("windows")
  got <- value_in_new_process(with = options("gpuapply.device"), {
    options(gpuapply.device = gpuapply.device)
    y <- runif(2e5)
    f <- function(i) sum(exp(y / i))
    gpuSapply(1:100, f)
    system2("sh", c("-c", shQuote(paste("sleep 1; kill -INT", Sys.getpid()))), wait = FALSE)
    tryCatch(gpuSapply(1:1e7, f), interrupt = function(condition) "stopped")
  })
  expect_identical(got, "stopped")
})

test_that("any call of the driver may fail, and resident data outlives that", {
  local_pocl()
  withr::defer(fail_driver_call(NULL))
  x <- gpuMatrix(matrix(1:6, 3), "char")
  work <- function() gpuApply(x, 1, function(v) v / 2, .keep = TRUE)[] + gpuMatrix(1, "float")[1]
  want <- work()
  held <- function() {
    gpuCache(clear = TRUE)
    gc()
    live_bytes()
  }
  before <- held()
  work()
  outcomes <- vapply(seq(0, 130, by = 2), function(after) {
    fail_driver_call(after)
    got <- tryCatch(work(), gpuapply_driver_error = function(condition) NULL)
    fail_driver_call(NULL)
    if (is.null(got)) "failed" else if (identical(got, want)) "right" else "wrong"
  }, "")
  expect_setequal(outcomes, c("failed", "right"))
  expect_identical(work(), want)
  expect_identical(held(), before)
})

test_that("a panic is an R error", {
  original <- run_on_device
  local({
    local_bridge(function(job, FUN, items, settings, results) original(job, FUN, items, list(), results))
    expect_error(gpuSapply(1:2, sqrt), "missing field.*not in your code", class = "gpuapply_bug")
  })
  expect_next_call_works()
})

test_that("a driver's failure to build is an R error with its log", {
  skip_without_pocl()
  got <- value_in_new_process(envvars = c(POCL_EXTRA_BUILD_FLAGS = "-D__kernel=broken"), {
    tryCatch(gpuSapply(1:2, sqrt, .device = "Portable"), error = identity)
  })
  expect_s3_class(got, "gpuapply_build_error")
  expect_match(got$log, "broken")
})

test_that("a result that the host cannot hold is a classed error", {
  expect_error(gpuReplicate(2e8, numeric(1e6)), "The result needs", class = "gpuapply_out_of_memory")
  expect_next_call_works()
})

test_that("inputs and results stream through a small device, and a shared value that cannot fit is named", {
  withr::local_options(gpuapply.memory = 50000)
  x <- matrix(seq_len(2e5) / 4, 1e4)
  expect_identical(gpuApply(x, 1, rev), apply(x, 1, rev))
  expect_identical(gpuApply(t(x), 2, cumsum), apply(x, 1, cumsum))
  expect_identical(gpuLapply(1:2000, function(i) seq_len(i %% 50)), lapply(1:2000, function(i) seq_len(i %% 50)))
  # The built-in engine reads a shared value where it is.
  local_pocl()
  sizes <- "`x` needs 1600000 bytes of memory, and [0-9]{5} are available"
  expect_error(gpuSapply(1:9, function(i) x[i * 7]), sizes, class = "gpuapply_out_of_memory")
  expect_error(gpuSapply(1:9, function(i, table) table[i * 7], x), sizes, class = "gpuapply_out_of_memory")
  expect_next_call_works()
})

test_that("huge scratch runs, or is a classed error", {
  f <- function(i) {
    v <- numeric(1e7)
    for (k in 1:9) v[k * 1e6 + i] <- v[(k - 1) * 1e6 + i] + i
    sum(v)
  }
  expect_identical(gpuSapply(1:5, f), 45 * 1:5)
  expect_identical(gpuLastRun()$replayed, 0)
  withr::local_options(gpuapply.memory = 1e6)
  expect_error(gpuSapply(1:5, f), "working storage", class = "gpuapply_out_of_memory")
  expect_next_call_works()
})

test_that("a huge vector that no item makes needs no memory", {
  n <- 2e9
  expect_same_as_base(sapply(1:5, function(i) if (i > 5) median(seq_len(n) * i) else i))
})

test_that("a forked child uses the built-in engine, and is told why it cannot use its parent's device", {
  skip_without_pocl()
  skip_on_os("windows")
  got <- value_in_new_process({
    x <- gpuMatrix(c(1, 4), device = grep("Portable", gpuDevices()$platform)[[1]])
    garbage <- gpuMatrix(1)
    gpuSapply(1:9, exp)
    in_child <- function(work) {
      garbage <<- NULL
      gc()
      tryCatch(work(), gpuapply_forked = conditionMessage)
    }
    works <- list(
      function() gpuSapply(c(1, 4), sqrt), function() gpuMatrix(3)[1],
      function() x[1], function() gpuSapply(1, sqrt, .device = "Portable")
    )
    c(parallel::mclapply(works, in_child, mc.cores = 2), list(gpuSapply(x, sqrt)))
  })
  expect_identical(got[c(1, 2, 5)], list(c(1, 2), 3, c(1, 2)))
  expect_match(unlist(got[3:4]), "forked.*makeCluster", all = TRUE)
})

test_that("a damaged, foreign or unwritable cache costs one compilation", {
  skip_without_pocl()
  folder <- withr::local_tempfile()
  cache_of_new_process <- function(place = folder) {
    value_in_new_process(with = list(place = place), {
      options(gpuapply.cache_dir = place, gpuapply.device = "Portable")
      stopifnot(identical(gpuSapply(c(1, 2), function(x) x * x + 1), c(2, 5)))
      gpuLastRun()$cache
    })
  }
  rewrite <- function(change) {
    files <- list.files(folder, full.names = TRUE)
    Map(writeBin, change(lapply(files, readBin, "raw", 1e8)), files)
  }
  expect_identical(cache_of_new_process(), "miss")
  damages <- list(
    truncated = function(all) lapply(all, function(bytes) head(bytes, length(bytes) / 2)),
    corrupt = function(all) lapply(all, function(bytes) replace(bytes, 99, !bytes[99])),
    foreign = rev
  )
  for (damage in damages) {
    rewrite(damage)
    expect_identical(cache_of_new_process(), "miss")
  }
  expect_identical(cache_of_new_process(), "disk")
  expect_identical(cache_of_new_process(file.path(list.files(folder, full.names = TRUE)[1], "cache")), "miss")
})

test_that("a full disk costs a compilation, and leaves no part of a file", {
  skip_on_os("windows")
  place <- withr::local_tempfile()
  script <- withr::local_tempfile(fileext = ".R")
  # The interpreter stands in for a device, since a driver has files of its own to write.
  writeLines(con = script, c(
    sprintf("options(gpuapply.cache_dir = %s)", deparse(place)),
    "cat(gpuapply::gpuSapply(1:2, function(x) sum(x:9), .device = gpuapply:::interpreter()))"
  ))
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep), R_TESTS = NA)
  with_room <- function(blocks) {
    rscript <- shQuote(file.path(R.home("bin"), "Rscript"))
    printed <- system(sprintf("trap '' XFSZ; ulimit -f %d; %s %s", blocks, rscript, shQuote(script)), intern = TRUE)
    list(printed, length(list.files(place)))
  }
  expect_identical(with_room(1L), list("45 44", 0L))
  expect_identical(with_room(10000L), list("45 44", 1L))
})

test_that("another build of the package does not use this one's cache", {
  copy <- withr::local_tempfile()
  dir.create(copy)
  file.copy(find.package("gpuapply"), copy, recursive = TRUE)
  withr::local_libpaths(copy, "prefix")
  place <- withr::local_tempfile()
  cache_of_new_process <- function() {
    value_in_new_process(with = list(place = place), {
      options(gpuapply.cache_dir = place)
      gpuSapply(c(1, 2), function(x) x * x + 1)
      gpuLastRun()$cache
    })
  }
  expect_identical(c(cache_of_new_process(), cache_of_new_process()), c("miss", "disk"))
  cat("# Changed.\n", file = file.path(copy, "gpuapply", "library", "stats", "moments.R"), append = TRUE)
  expect_identical(cache_of_new_process(), "miss")
  Sys.setFileTime(list.files(file.path(copy, "gpuapply", "libs"), full.names = TRUE, recursive = TRUE), Sys.time() + 5)
  expect_identical(cache_of_new_process(), "miss")
})

test_that("two processes may write one cache at once", {
  skip_without_pocl()
  place <- withr::local_tempfile()
  workers <- parallel::makeCluster(2)
  withr::defer(parallel::stopCluster(workers))
  work <- function(place, libraries) {
    .libPaths(libraries)
    options(gpuapply.cache_dir = place)
    gpuapply::gpuSapply(c(1, 2), function(x) x * x + 1, .device = "Portable")
  }
  environment(work) <- globalenv()
  expect_identical(parallel::clusterCall(workers, work, place, .libPaths()), list(c(2, 5), c(2, 5)))
  withr::local_options(gpuapply.cache_dir = place)
  expect_identical(sort(gpuCache()$kind), c("plan", "program"))
})

test_that("names and strings stay text", {
  texts <- c("%s%s%s%n", "say \"when\"", "*/ x /*", "two\nlines\\", "na\u00efve \u6570", "#include <it>")
  for (text in texts) {
    variables <- new.env()
    name <- as.name(text)
    variables[[enc2native(text)]] <- c(1, 2, 3, 4, 5)
    f <- eval(bquote(function(i) {
      if (i > 2) stop(.(text), i) else list(structure(.(name)[i], names = .(text)), .(text))
    }))
    environment(f) <- variables
    x <- structure(1:2, names = c(text, "b"))
    expect_identical(gpuLapply(x, f), lapply(x, f))
    expect_identical(gpuLastRun()$replayed, 0)
    expect_error(gpuLapply(2:3, f), paste0(text, 3), fixed = TRUE)
    expect_false(grepl(text, gpuExplain(gpuLapply(x, f))$source, fixed = TRUE))
    writes <- eval(bquote(function(i) .(name) <<- i))
    expect_error(gpuSapply(1:2, writes), enc2native(text), fixed = TRUE, class = "gpuapply_unsupported")
  }
})

test_that("a broken platform does not hide the others", {
  vendors <- Sys.getenv("OCL_ICD_VENDORS", "/etc/OpenCL/vendors")
  skip_if_not(dir.exists(vendors), "drivers are not registered by files")
  folder <- withr::local_tempfile()
  dir.create(folder)
  file.copy(list.files(vendors, full.names = TRUE), folder)
  Map(writeLines, c("libmissing.so", "libm.so.6", ""), file.path(folder, c("0.icd", "1.icd", "2.icd")))
  got <- value_in_new_process(envvars = c(OCL_ICD_VENDORS = folder), list(gpuDevices()$name, gpuSapply(c(1, 4), sqrt)))
  expect_identical(got, list(gpuDevices()$name, c(1, 2)))
})

test_that("memory levels off over calls that succeed and calls that fail", {
  x <- gpuMatrix(1:300, "float")
  after_calls <- function() {
    for (turn in 1:100) {
      gpuSapply(x, identity, .keep = TRUE)
      try(gpuSapply(1:300, function(i) if (i == 7) stop("seven") else i), silent = TRUE)
    }
    gc()
    live_bytes()
  }
  expect_identical(after_calls(), after_calls())
})

steps_to_zero <- function(k) {
  steps <- 0
  while (k != 0) {
    k <- k - 1
    steps <- steps + 1
  }
  steps
}

test_that("a check stays ahead of the endless loop that it guards, wherever work is moved", {
  setTimeLimit(elapsed = 600)
  withr::defer(setTimeLimit())
  starts <- c(3, -1, 2, 4)
  shared <- matrix(1:2500 / 7, 50L)
  long <- 1:4e6 / 4e6
  rounds <- 30L
  guarded <- list(
    function(i) {
      if (starts[i] < 0) stop("negative")
      sum(shared %*% (1:50 * steps_to_zero(starts[i])))
    },
    function(i) {
      x <- c(shared[, 1L] * 0 + 2, starts[i])
      for (j in seq_along(x)) if (x[j] < 0) stop("negative")
      total <- 0
      for (j in seq_along(x)) total <- total + steps_to_zero(x[length(x) + 1L - j])
      total
    },
    function(i) {
      total <- 0
      for (j in seq_len(rounds)) {
        if (starts[i] != 3) if (starts[i] * shared[i, 2L] < 0) stop("negative")
        total <- total + steps_to_zero(starts[i]) * j
      }
      total
    }
  )
  lapply(guarded, function(FUN) expect_error(gpuSapply(1:4, FUN), "negative"))
  expect_error(gpuSapply(1L, function(i) {
    start <- -sum(long * i > 0.5)
    if (start < 0) stop("negative")
    sum(exp(long * steps_to_zero(start * 1e10)))
  }), "negative")
})
