library(testthat)
library(gpuapply)

test_check("gpuapply")
