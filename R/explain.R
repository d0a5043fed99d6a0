gpuExplain <- function(call) {
  call <- substitute(call)
  caller <- parent.frame()
  callCC(function(leave) {
    intercept_job(call, caller, "gpuExplain", function(job, FUN, items, own, ...) {
      explained <- with_generator_of(own, checked(.Call(C_explain_job, job, FUN, items, job_settings(own)), call))
      explained$why <- reasons_for_device[[explained$why]]
      sections <- lapply(c(explained$plan, explained["steps"]), as.character)
      explanation <- c(explained[c("device", "why", "items")], sections)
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
  if (length(x$steps) > 0L) {
    sections[["steps"]] <- "If over 1% of the items need R for one part, they run again in stages"
  }
  writeLines(sprintf("A plan for %.0f items on %s, since %s", x$items, x$device, x$why))
  for (part in names(sections)) {
    writeLines(c("", paste0(sections[[part]], ":"), paste0("  ", if (length(x[[part]]) > 0L) x[[part]] else "(none)")))
  }
  writeLines(c("", "`$source` has its kernels in OpenCL C."))
  invisible(x)
}
