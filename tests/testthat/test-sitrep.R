# The signs of a system that has just these files.
signs_of <- function(...) {
  root <- withr::local_tempdir()
  for (path in file.path(root, c(...))) {
    dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
    file.create(path)
  }
  gpu_signs(root)
}

cuda_container <- function() signs_of("dev/nvidia0", "usr/lib/x86_64-linux-gnu/libnvidia-opencl.so.1")

test_that("the report names the chosen device, and leaves the last run alone", {
  withr::local_options(gpuapply.device = NULL)
  gpuSapply(numeric(), sqrt)
  report <- gpuSitrep()
  expect_identical(report$chosen, with(gpuDevices(), c(name[default & type == "gpu"], "built-in engine")[[1]]))
  expect_null(report$failure)
  expect_output(print(report), "loader.*Platforms.*doubles.*since.*gave R's answer.*Disk cache")
  expect_identical(gpuLastRun()$items, 0)
})

test_that("the report follows the option that chooses a device", {
  withr::local_options(gpuapply.device = which(gpuDevices()$default))
  expect_match(gpuSitrep()$why, "gpuapply.device")
  withr::local_options(gpuapply.device = "no such card")
  expect_output(print(gpuSitrep()), "failed.*no such card")
})

test_that("with no driver, the report shows that calls run", {
  skip_on_os(c("windows", "mac"))
  withr::local_envvar(OCL_ICD_VENDORS = withr::local_tempdir(), OCL_ICD_FILENAMES = NA)
  expect_match(in_new_process(gpuapply::gpuSitrep()), "gave R's answer", all = FALSE)
})

test_that("each missing part has its cure", {
  cures_for <- function(signs, loader = TRUE, platforms = "Portable Computing Language", doubles = logical()) {
    devices <- data.frame(type = rep("gpu", length(doubles)), doubles = doubles)
    report <- list(loader = loader, platforms = list(name = platforms), devices = devices)
    paste(unlist(cures(report, signs)), collapse = " ")
  }
  expect_identical(cures_for(signs_of()), "")
  expect_identical(cures_for(signs_of(), FALSE, character()), "")
  expect_match(cures_for(cuda_container(), FALSE, character()), "ocl-icd-libopencl1")
  expect_match(cures_for(signs_of(), doubles = FALSE), "double precision")
  expect_match(cures_for(cuda_container()), "/etc/OpenCL/vendors/nvidia.icd")
  expect_identical(cures_for(cuda_container(), platforms = "NVIDIA CUDA"), "")
  expect_match(cures_for(signs_of("dev/nvidia0")), "nvidia-opencl-icd")
  expect_match(cures_for(signs_of("dev/kfd")), "ROCm")
})

test_that("the first long call says once that a GPU is unregistered", {
  skip_if(any(gpuDevices()$type == "gpu"), "there is a registered GPU")
  signs <- cuda_container()
  original <- gpu_signs
  utils::assignInNamespace("gpu_signs", function() signs, "gpuapply")
  withr::defer(utils::assignInNamespace("gpu_signs", original, "gpuapply"))
  assign("has_looked_for_gpu", NULL, state)
  withr::local_options(gpuapply.device = NULL)
  # Going by its sizes it is long, but it ends at once.
  long <- function(i) for (k in 1:1e9) if (sin(k) < i) return(k)
  expect_silent(gpuSapply(1:3, sqrt))
  expect_message(gpuSapply(1:300, long), "nvidia.icd", class = "gpuapply_unregistered_gpu")
  expect_silent(gpuSapply(1:300, long))
})
