# gpuize()'s rewrites for parallel, future.apply and pbapply. Each of their functions is one of base R's, with more
# arguments that say how to share out the work.

# The rewrite for base R's `name`, once `prepare(site, extra)` has seen the arguments that match `pattern`.
like_base <- function(name, pattern, prepare = function(site, extra) site, new_names = NULL) {
  rewrite <- function(site) {
    call <- match.call(site$original, site$call)
    is_extra <- grepl(pattern, names(call))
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

pbapply_rewrites <- function() c(like_each_of_base("pb", apply_family, "^cl$"), pbby = like_by("pbby", "^cl$"))

# future.apply ---------------------------------------------------------------------------------------------------------

future_apply_rewrites <- function() {
  own <- "^future[.]"
  c(like_each_of_base("future_", apply_family, own, with_future_seed),
    future_by = like_by("future_by", own, with_future_seed))
}

with_future_seed <- function(site, extra) {
  seed <- c(extra, formals(site$original))[["future.seed"]]
  site$is_apart <- TRUE
  site$seeds <- futures_seeds(seed, function(X, FUN) future.apply::future_lapply(X, FUN, future.seed = seed))
  site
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
    like_base(name, "^(cl|chunk[.]size|[.]scheduling|RECYCLE)$", prepare, ...)
  }
  c(
    like_each_of_base("mc", c("lapply", "mapply", "Map"), "^mc[.]|^affinity[.]list$", with_forks),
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
  site$check <- function(FUN) check_exported(FUN, extra[["cl"]], site$written)
  site
}

# On a cluster FUN reads the workers' variables, and here it reads this session's.
check_exported <- function(FUN, cluster, call) {
  if (is.primitive(FUN)) return()
  wanted <- pack_job(function() NULL, FUN, list())$globals
  look <- function(names) mget(intersect(names, ls(globalenv(), all.names = TRUE)), globalenv())
  if (is.null(cluster)) cluster <- parallel::getDefaultCluster()
  used <- outer_names(call("function", formals(FUN), body(FUN)))
  is_unbound <- function(name) nzchar(name) && length(frames_that_bind(name, environment(FUN))) == 0L
  names <- c(names(wanted), Filter(is_unbound, used))
  for (theirs in parallel::clusterCall(cluster, `environment<-`(look, baseenv()), as.character(names))) {
    is_same <- function(name) identical(theirs[[name]], get0(name, environment(FUN)), ignore.environment = TRUE)
    name <- Find(Negate(is_same), names(theirs))
    if (!is.null(name)) {
      reason <- paste0("the cluster's workers have their own `", name, "`, and a device reads this session's variables")
      stop_refused(refusal(reason, "give it the same value here"), call)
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
