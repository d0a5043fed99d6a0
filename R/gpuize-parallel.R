# gpuize()'s rewrites for parallel, future.apply and pbapply. Each of their functions is one of base R's, with more
# arguments that say how to share out the work.

# The rewrite for base R's `name`, once `prepare(site, extra)` has seen the arguments that are named in `own`.
like_base <- function(name, own, prepare, new_names = NULL) {
  rewrite <- function(site) {
    call <- match.call(site$original, site$call)
    is_extra <- names2(call) %in% own
    site$call <- renamed(call[!is_extra], new_names)
    site <- prepare(site, lapply(as.list(call)[is_extra], eval, site$env))
    site$original <- baseenv()[[name]]
    rewrite <- base_rewrites()[[name]]
    c(attr(rewrite, "alone"), rewrite)[[1L]](site)
  }
  if (name == "replicate") takes_code(rewrite) else rewrite
}

like_each_of_base <- function(prefix, names, ...) {
  structure(lapply(names, like_base, ...), names = paste0(prefix, names))
}

apply_family <- c("lapply", "sapply", "vapply", "apply", "mapply", "Map", "replicate", "tapply", "eapply")

# The value holds the call, with the name of the method.
like_by <- function(generic, ...) {
  rewrite <- like_base("by", ...)
  function(site) {
    value <- rewrite(site)
    method <- sub("by", generic, as.character(attr(value, "call")[[1L]]), fixed = TRUE)
    `attr<-`(value, "call", `[[<-`(match.call(site$original, site$written), 1L, as.name(method)))
  }
}

pbapply_rewrites <- function() {
  serial <- c("mapply", "Map")
  c(like_each_of_base("pb", setdiff(apply_family, serial), "cl", with_workers_of_pbapply),
    like_each_of_base("pb", serial, character(), with_workers_of_pbapply),
    pbby = like_by("pbby", "cl", with_workers_of_pbapply))
}

# `cl` is a cluster, or a number of forks.
with_workers_of_pbapply <- function(site, extra) {
  cl <- extra[["cl"]]
  is_cluster <- inherits(cl, "cluster") && length(cl) > 1L
  if (!is_cluster && !(is.numeric(cl) && isTRUE(cl >= 2))) return(site)
  site$is_apart <- TRUE
  site$relay <- function(signal, items) pbapply::pblapply(seq_len(items), signal, cl = cl)
  if (is_cluster) site$check <- exports_check(cl, site$written)
  site
}

# future.apply ---------------------------------------------------------------------------------------------------------

future_apply_rewrites <- function() {
  own <- grep("^future[.]", names(formals(future.apply::future_lapply)), value = TRUE)
  c(like_each_of_base("future_", apply_family, own, with_future_seed),
    future_by = like_by("future_by", own, with_future_seed))
}

with_future_seed <- function(site, extra) {
  seed <- c(extra, formals(site$original))[["future.seed"]]
  site$is_apart <- TRUE
  site$seeds <- futures_seeds(seed, function(X, FUN) future.apply::future_lapply(X, FUN, future.seed = seed))
  site$check <- globals_check(extra[["future.globals"]], site$written)
  site
}

# A site's `check`, for where the original is given its workers' variables as a list.
globals_check <- function(globals, call) {
  if (is.list(globals)) function(job, FUN) check_same_variables(globals, FUN, "the workers are given", call)
}

check_same_variables <- function(theirs, FUN, whose, call) {
  home <- if (is.primitive(FUN)) globalenv() else environment(FUN)
  name <- Find(function(name) !identical(theirs[[name]], get0(name, home), ignore.environment = TRUE), names(theirs))
  if (is.null(name)) return()
  reason <- paste0(whose, " their own `", name, "`, and a device reads this session's variables")
  stop_refused(refusal(reason, "give it the same value here"), call)
}

# A site's `seeds`, so that its items draw what they would under the original, which `map(X, FUN)` stands for. That is
# asked for the first item's state, and so moves R's generator as it always does. The others' follow as ours do.
futures_seeds <- function(seed, map) {
  if (is.null(seed) || isFALSE(seed) || identical(seed, NA)) return(NULL)
  state_now <- `environment<-`(function(item) globalenv()$.Random.seed, baseenv())
  function() if (is.list(seed)) seed else structure(0L, state = map(1L, state_now)[[1L]])
}

# parallel -------------------------------------------------------------------------------------------------------------

parallel_rewrites <- function() {
  on_cluster <- function(name, map, ...) {
    prepare <- function(site, extra) with_cluster(site, extra, map)
    like_base(name, c("cl", "chunk.size", ".scheduling", "RECYCLE"), prepare, ...)
  }
  of_forks <- setdiff(names(formals(parallel::mclapply)), c("X", "FUN", "..."))
  c(
    like_each_of_base("mc", c("lapply", "mapply", "Map"), of_forks, with_forks),
    parLapply = on_cluster("lapply", "parLapply", c(fun = "FUN")),
    parLapplyLB = on_cluster("lapply", "parLapplyLB", c(fun = "FUN")),
    parSapply = on_cluster("sapply", "parLapply"), parSapplyLB = on_cluster("sapply", "parLapplyLB"),
    parApply = on_cluster("apply", "parLapply"),
    clusterApply = unnamed(on_cluster("lapply", "clusterApply", c(x = "X", fun = "FUN"))),
    clusterApplyLB = unnamed(on_cluster("lapply", "clusterApplyLB", c(x = "X", fun = "FUN"))),
    clusterMap = rewrite_cluster_map(on_cluster("mapply", "clusterApply", c(fun = "FUN"))),
    parRapply = along_margin(1L, on_cluster("apply", "parLapply", c(x = "X"))),
    parCapply = along_margin(2L, on_cluster("apply", "parLapply", c(x = "X")))
  )
}

# A forked process keeps its warnings to itself, and an error takes the place of all its values.
with_forks <- function(site, extra) {
  site$is_apart <- c(extra[["mc.cores"]], getOption("mc.cores", 2L))[[1L]] > 1
  site$relay <- function(signal, items) do.call(parallel::mclapply, c(list(seq_len(items), signal), extra))
  site
}

with_cluster <- function(site, extra, map) {
  if (isFALSE(extra$RECYCLE)) {
    fault <- refusal("a device always recycles the arguments", "cut them to one length, and drop `RECYCLE = FALSE`")
    stop_refused(fault, site$written)
  }
  site$is_apart <- TRUE
  chunks <- extra[names(extra) == "chunk.size"]
  site$relay <- function(signal, items) {
    do.call(asNamespace("parallel")[[map]], c(list(extra[["cl"]], seq_len(items), signal), chunks))
  }
  site$check <- exports_check(extra[["cl"]], site$written)
  site
}

# On a cluster FUN reads the workers' variables, and here it reads this session's.
exports_check <- function(cluster, call) {
  if (is.null(cluster)) cluster <- parallel::getDefaultCluster()
  look <- function(names) mget(intersect(names, ls(globalenv(), all.names = TRUE)), globalenv())
  function(job, FUN) {
    used <- if (!is.primitive(FUN)) outer_names(call("function", formals(FUN), body(FUN)))
    is_unbound <- function(name) nzchar(name) && length(frames_that_bind(name, environment(FUN))) == 0L
    names <- c(names(pack_job(job, FUN, list())$globals), Filter(is_unbound, used))
    for (theirs in parallel::clusterCall(cluster, `environment<-`(look, baseenv()), as.character(names))) {
      check_same_variables(theirs, FUN, "the cluster's workers have", call)
    }
  }
}

unnamed <- function(rewrite) function(site) unname(rewrite(site))

rewrite_cluster_map <- function(rewrite) {
  function(site) {
    if (!"SIMPLIFY" %in% names(site$call)) site$call$SIMPLIFY <- FALSE
    rewrite(site)
  }
}

along_margin <- function(margin, rewrite) {
  function(site) {
    site$call$MARGIN <- margin
    c(rewrite(site))
  }
}
