gpuExplain <- function(call) {
  call <- substitute(call)
  caller <- parent.frame()
  callCC(function(leave) {
    intercept_job(call, caller, "gpuExplain", function(job, FUN, items, own, ...) {
      explanation <- checked(.Call(C_explain_job, job, FUN, items, job_settings(own)), call)
      leave(structure(explanation, class = "gpuapply_explanation"))
    })
    stop_argument("The call has no items, so there is nothing to compile.")
  })
}

print.gpuapply_explanation <- function(x, ...) {
  sections <- c(
    variables = "Variables", rules = "The plan is used again when", checks = "Checked before launch",
    setup = "Set-up, computed once", schedule = "Schedule", replays = "May be replayed in R"
  )
  writeLines(sprintf("A plan for %.0f items on %s", x$items, x$device))
  for (part in names(sections)) {
    writeLines(c("", paste0(sections[[part]], ":"), paste0("  ", if (length(x[[part]]) > 0L) x[[part]] else "(none)")))
  }
  writeLines(c("", "The OpenCL source is in `$source`."))
  invisible(x)
}
