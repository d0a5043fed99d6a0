# Notes what R answers while the installed gpuapply compiles a call. The profiler's tests run this when asked to.
#
#   Rscript tools/record.R CODE NOTES
#
# The file CODE ends in a call of the apply family, and has the workspace to itself.

local({
  package <- asNamespace("gpuapply")
  options(gpuapply.device = package$interpreter(), gpuapply.cache_dir = FALSE)
  paths <- commandArgs(TRUE)
  code <- parse(paths[[1L]], keep.source = FALSE)
  eval(code[-length(code)], globalenv())
  call <- code[[length(code)]]
  package$intercept_job(call, globalenv(), "record", function(job, FUN, items, ...) {
    notes <- package$checked(.Call(package$C_record_job, job, items), call)
    writeBin(notes, paths[[2L]])
    quit()
  })
  stop("The call has no items.")
})
