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
  skip_without_device()
  gpuSapply(numeric(), sqrt)
  report <- gpuSitrep()
  expect_identical(report$chosen, with(gpuDevices(), name[default]))
  expect_null(report$failure)
  expect_output(print(report), "found.*Platforms.*doubles.*since.*gave R's answer.*Disk cache")
  expect_identical(gpuLastRun()$items, 0)
})

test_that("the report follows the option that chooses a device", {
  skip_without_device()
  withr::local_options(gpuapply.device = which(gpuDevices()$default))
  expect_match(gpuSitrep()$why, "gpuapply.device")
  withr::local_options(gpuapply.device = "no such card")
  expect_output(print(gpuSitrep()), "failed.*no such card")
})

test_that("with no driver, the report says what to install", {
  skip_on_os(c("windows", "mac"))
  withr::local_envvar(OCL_ICD_VENDORS = withr::local_tempdir(), OCL_ICD_FILENAMES = NA)
  expect_match(in_new_process(gpuapply::gpuSitrep()), "pocl-opencl-icd", all = FALSE)
})

test_that("each missing part has its cure", {
  cures_for <- function(signs, loader = TRUE, platforms = "Portable Computing Language", doubles = TRUE) {
    report <- list(loader = loader, platforms = list(name = platforms), devices = data.frame(doubles = doubles))
    paste(unlist(cures(report, signs)), collapse = " ")
  }
  expect_identical(cures_for(signs_of()), "")
  expect_match(cures_for(signs_of(), FALSE, character(), logical()), "ocl-icd-libopencl1")
  expect_match(cures_for(signs_of(), doubles = FALSE), "double precision")
  expect_match(cures_for(cuda_container()), "/etc/OpenCL/vendors/nvidia.icd")
  expect_identical(cures_for(cuda_container(), platforms = "NVIDIA CUDA"), "")
  expect_match(cures_for(signs_of("dev/nvidia0")), "nvidia-opencl-icd")
  expect_match(cures_for(signs_of("dev/kfd")), "ROCm")
})

test_that("the first call on the CPU says once that a GPU is unregistered", {
  skip_without_device()
  skip_if(any(gpuDevices()$type == "gpu"), "there is a registered GPU")
  signs <- cuda_container()
  original <- gpu_signs
  utils::assignInNamespace("gpu_signs", function() signs, "gpuapply")
  withr::defer(utils::assignInNamespace("gpu_signs", original, "gpuapply"))
  assign("has_looked_for_gpu", NULL, state)
  expect_message(gpuSapply(1:3, sqrt), "nvidia.icd", class = "gpuapply_unregistered_gpu")
  expect_silent(gpuSapply(1:3, sqrt))
})
