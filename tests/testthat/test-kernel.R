local_pocl()

add <- "kernel void add(gAuto1 *a, gAuto2 *b, gAutosum *out) {
  size_t at = get_global_id(0);
  out[at] = (auto3)a[at] + (auto3)b[at];
}"

test_that("a kernel takes resident values and vectors, from text or a file", {
  out <- gpuEmptMatrix(7, 1, "long")
  before <- as.numeric(out)
  expect_null(.kernel(add, "add", list(gpuMatrix(1:7, "char"), 7:1 * 2, sum = out)))
  expect_identical(as.vector(download(out)), 16 - 1:7)
  expect_identical(getJobStatus(getDeviceIndex()), "complete")
  expect_identical(before, numeric(7))

  file <- withr::local_tempfile(fileext = ".cl")
  writeBin(c(as.raw(c(0xef, 0xbb, 0xbf)), charToRaw(gsub("\n", "\r\n", add))), file)
  .kernel(file, "add", list(gpuMatrix(1:7, "char"), rep(1, 7), sum = out), .globalThreadNum = 2)
  expect_identical(out[1:3], c(2, 3, 13))
  expect_identical(gpuSapply(out, identity), c(2, 3, 13, 12, 11, 10, 9))
})

test_that("options set the group size, macros and flags, and half and local memory work", {
  source <- "kernel void totals(gAuto1 *x, lAuto2 *room, gAuto3 *out) {
    room[get_local_id(0)] = vload_half(get_global_id(0), x);
    barrier(CLK_LOCAL_MEM_FENCE);
    auto3_v4 parts = vload4(0, room);
    auto3 total = parts.x + parts.y + parts.z + parts.w;
    if (get_local_id(0) == 0) out[get_group_id(0)] = SCALE * total + cl_local_thread_num;
  }"
  options <- kernel.getOption()
  options$kernelOption[c("localThreadNum", "localThreadNumMacro", "flag")] <- list(4, TRUE, "-DSCALE=10")
  options$kernelMsg$some.warning <- FALSE
  out <- gpuEmptMatrix(2, 1)
  .kernel(source, "totals", list(gpuMatrix(1:8, "half"), numeric(4), out), .options = options)
  expect_identical(out[, 1], c(104, 264))
})

test_that("kernels keep their order when the cache is cleared between them", {
  source <- "kernel void count(volatile global long *n) { for (long k = 0; k < n[1]; k++) n[0]++; }
    kernel void copy(global long *n) { n[2] = n[0]; }"
  withr::local_options(gpuapply.cache_dir = FALSE)
  counts <- gpuMatrix(c(0, 4e8, 0), "long")
  .kernel(source, "count", list(counts), .globalThreadNum = 1)
  gpuCache(clear = TRUE)
  .kernel(source, "copy", list(counts), .globalThreadNum = 1)
  expect_identical(counts[3], 4e8)
})

test_that("a kernel does not block, and reading waits for it", {
  source <- "kernel void count(volatile global long *n) { for (long k = 0; k < n[1]; k++) n[0]++; }"
  n <- gpuMatrix(c(0, 3e7), "long")
  .kernel(source, "count", list(n), .globalThreadNum = 1)
  expect_identical(getJobStatus(getDeviceIndex()), "running")
  expect_identical(n[1], 3e7)
})

test_that("mistakes are named", {
  parms <- list(1, 2, sum = 3)
  expect_bad <- function(call, pattern) expect_error(call, pattern, class = "gpuapply_bad_argument")
  expect_bad(.kernel(add, "%s", parms), "no kernel named `%s`; it has add")
  expect_bad(.kernel("void helper() {}", "add", parms), "it has none")
  expect_bad(.kernel(add, "add", c(parms, 4)), "takes 3 arguments, and `parms` has 4")
  expect_bad(.kernel("kernel void f(gAuto1 *x, gAuto2 *y) {}", "f", list(1)), "argument 2, but `parms` has 1")
  expect_bad(.kernel("kernel void f(long n) {}", "f", list(1)), "argument 1 must be a pointer")
  expect_bad(.kernel("missing.cl", "add", parms), "nor a file: missing.cl")
  expect_bad(.kernel(add, "add", list("a")), "`parms`")
  expect_bad(.kernel(add, "add", parms, .options = list(kernelOption = list(localThreadNum = 2))), "divides")
  broken <- "kernel void f(gAuto1 *x) {\n  x[0] = 1;\n  x[1] = nowhere;\n}"
  expect_error(.kernel(broken, "f", list(1:2)), "Line 3: .*nowhere.*x.1. = nowhere;", class = "gpuapply_build_error")
})
