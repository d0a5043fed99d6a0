local_usual_seed()

test_that("random programs give base R's outcome in the interpreter, mostly with no replay", {
  printed <- run_fuzzer(seeds = "1:100", size = 120, shrink = 10)
  expect_no_program_differs(printed)
  expect_gte(as.double(sub(".*; ([0-9.]+)% ran with no replay", "\\1", printed[[length(printed)]])), 80)
})

engine <- getOption("gpuapply.device")

test_that("random programs give base R's outcome on a device, in each schedule", {
  seeds <- if (engine == "built-in") "101:160" else "101:106"
  printed <- run_fuzzer(engine = engine, seeds = seeds, size = 80, wild = 0, lanes = "1,8,auto", shrink = 0)
  expect_no_program_differs(printed)
})

test_that("the parallel operations are right for one lane, and for lanes that work together", {
  # PoCL has no toolkit, and takes minutes to build the loops that stand for it.
  for (case in file.path(dirname(fuzz_script), c("parallel.R", if (engine != "Portable") "bulk.R"))) {
    printed <- run_fuzzer(engine = engine, case = case, lanes = "1,8", shrink = 0)
    expect_match(printed, "^@ (begun|same|replayed)")
    expect_length(printed, 2L)
  }
})

test_that("cases that once differed give base R's outcome", {
  withr::local_seed(1)
  fuzzer <- fuzz_driver$load_fuzzer(dirname(fuzz_script))
  env <- new.env(parent = globalenv())
  judging <- function(allowed) {
    function(call) {
      found <- fuzzer$judge_call(substitute(call), env, fuzz_driver$engine_of("interpreter", 1))
      expect(found$kind %in% allowed, paste(deparse1(substitute(call)), found$kind, found$why, sep = "\n"))
    }
  }
  env$same_as_base <- judging(c("same", "replayed"))
  env$refused <- judging("refused")
  sys.source(file.path(dirname(fuzz_script), "findings.R"), env)
})

test_that("the fuzzer notices the last bit, and shrinks a case to its cause", {
  withr::local_seed(1)
  fuzzer <- fuzz_driver$load_fuzzer(dirname(fuzz_script))
  # Base R's side is given a planted fault.
  in_base <- fuzzer$in_base
  fuzzer$in_base <- function(call, env) {
    env$ceiling <- function(x) base::ceiling(x) * (1 + 2^-52)
    on.exit(rm("ceiling", envir = env))
    in_base(call, env)
  }
  differs <- function(case) fuzzer$judge_case(case, fuzz_driver$engine_of("interpreter", 1))$kind == "differs"
  case <- quote({
    f <- function(x) {
      s <- sum(x)
      for (i in 1:3) s <- s + 1
      c(s, abs(ceiling(x)))
    }
    same_as_base(lapply(list(1.5), f))
  })
  expect_true(differs(case))
  expect_identical(fuzzer$shrink(case, differs, 60)[[2L]][[3L]][[3L]], quote(ceiling(x)))
})

test_that("the interpreter is named as the device, and R stands in for its routines", {
  interpreter <- asNamespace("gpuapply")$interpreter()
  f <- function(i) c(pgamma(i, 2, 3), i %% 0.75, rpois(1, i), sample(9, 2))
  withr::local_seed(1)
  expected <- corpus$outcome_on_streams(quote(sapply(1:3, f)), environment())$value
  expect_equal(gpuSapply(1:3, f, .seed = corpus$stream_seed, .device = interpreter), expected)
  expect_identical(gpuLastRun()[c("device", "replayed")], list(device = "IR interpreter", replayed = 0))
})
