# What lasts for the session: the last call's report, where the disk cache is, and what is known of R's functions.
state <- new.env(parent = emptyenv())

# Touches no OpenCL, so that a process can still fork after loading the package.
.onLoad <- function(libname, pkgname) {
  r_namespaces <- lapply(intersect(r_packages, loadedNamespaces()), asNamespace)
  .Call(C_start_session, list(
    namespace = topenv(), r_namespaces = r_namespaces,
    method_tables = Filter(is.environment, lapply(r_namespaces, `[[`, ".__S3MethodsTable__.")),
    sequences = list(seq_len(2L), as.double(seq_len(2L)))
  ))
  delayedAssign("default_cache_dir", default_cache_dir(), assign.env = state)
  state$fingerprints <- list()
  delayedAssign("library", index_library(), assign.env = state)
  delayedAssign("builtin_entries", read_builtin_entries(), assign.env = state)
  delayedAssign("probe_inputs", read_probe_inputs(), assign.env = state)
  # Now, since the package may be installed again while this session runs.
  binary <- file.info(C_run_job$dll[["path"]], extra_cols = FALSE)
  delayedAssign("build", build_stamp(binary), assign.env = state)
  reg.finalizer(state, function(state) .Call(C_end_session), onexit = TRUE)
}
