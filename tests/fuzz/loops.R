# Draws `for` loops, with and without hidden dependence between their turns, and holds gpuize() against the plain loop.
#
# In a template, a capital letter stands for a draw from that part of the grammar. All arithmetic is exact or rounds as
# R's does, so every variable must be identical afterwards.

loop_starts <- list(
  x = c("c(3, 1, 4, 1, 5, 2, 6) / 2", "c(a = 0.1, b = -0.7, c = 2.3, d = 0.1, e = 9, f = 1e-3, g = 4)", "c(2:7, NA)"),
  g = c("c(2L, 1L, 2L, 3L, 1L, 3L, 3L)", "7:1", "c(1, 1, 2, 4, 3, 4, 2)"),
  v = c("numeric(7)", "rep(NA, 7)", "integer(7)", "NULL", "1:7 / 4", "numeric()", "c(p = 1, q = 2)", "character(7)"),
  w = c("numeric(7)", "rep(NA, 7)", "7:1", "NULL", "rep(0.5, 7)"),
  m = c("matrix(0, 7, 3)", "matrix(NA, 7, 3)", "matrix(1:21, 7)", "diag(7)",
        "matrix(0.5, 7, 3, dimnames = list(letters[1:7], c('p', 'q', 'r')))"),
  l = c("list()", "vector('list', 7)", "as.list(1:7)", "NULL"),
  d = c("data.frame(p = 1:7, q = NA)", "data.frame(p = 1:7 / 2, q = 0)", "data.frame(p = 7:1, q = 'u')"),
  b = c("numeric(3)", "rep(NA, 3)", "NULL", "c(1, 2, 3, 4)", "1:3", "numeric()", "c(a = 1, b = 2)"),
  s = c("0", "0L", "0.1", "c(one = 1)", "c(0, 0)", "2147483640L"),
  k = c("0", "1L", "0L"),
  best = c("-Inf", "2", "0L"),
  acc = c("NULL", "numeric()", "c(first = 1L)", "list()"),
  rows = c("NULL", "matrix(0, 0, 2)", "c(0, 0)", "data.frame()"),
  u = c("1", "2L"),
  t = "0.5",
  peek = c("function() i", "function() u", "function() s[1]", "function() sum(w, 1)", "function() x[2]"),
  tools = c("list(f = function() i)", "list(f = function() u)", "list(f = function() 2)")
)

loop_grammar <- list(
  Q = c("1:7", "1:7", "1:5", "2:6", "7:1", "seq_along(x)", "c(2, 5, 3)", "g", "c(1, 3, 1)", "3"),
  R = c("1:3", "1:3", "1:3", "2:3", "seq_len(i %% 3)", "seq_len(g[i])", "3:1"),
  I = c("i", "i", "i", "i", "i", "g[i]", "8 - i", "i + 1", "i - 1", "1", "J"),
  J = c("1", "2", "3", "(i %% 3 + 1)"),
  C = c("x[i] > 1", "i %% 2 == 0", "i > 3", "i == 2", "g[i] == 3", "i < 7", "E > 2", "i == 5"),
  E = c(rep(c("i", "x[i]", "x[[i]]", "g[i]", "0.1", "2L", "J"), 3), "(E + E)", "(E * E)", "(E / 3)", "(i > 2)",
        "(E - E)", "sqrt(E)", "sum(x[1:i])", "max(E, E)", "(if (C) E else E)", "H", "H", "N"),
  N = "0.3",
  K = c("letters[I]", "letters[J]", "I", "J", "-J", "c('a', 'b')", "letters[R]", "R", "c(TRUE, i > 3)"),
  H = c("u", "u", "t", "v[i]", "v[I]", "w[i]", "w[i - 1]", "m[i, 1]", "m[I, J]", "sum(m[i, ])", "length(v)", "nrow(m)",
        "d$p[i]", "d[i, 'q']", "d$q[I]", "sum(d$p)", "ncol(d)", "sum(m)", "s[1]", "k", "length(acc)", "length(l)",
        "b[J]", "sum(b)", "best", "peek()", "tools$f()", "sum(w)", "is.integer(v[i])", "is.double(m[i, 2])",
        "l[[i]][1]", "d[i, ]$p", "sum(sapply(1:2, function(z) z * w[i]))", "t(x)[i]"),
  V = c("E", "E", "E", "E", "E", "E", "c(E, E)", "c(n = E)", "x[x > i]", "if (C) 'text' else E", "NA", "if (C) E"),
  S = c(
    rep(c("v[I] <- V", "w[i] <- E", "u <- E", "if (C) S", "if (C) S else S", "s <- s + E", "for (j in R) T"), 3),
    "t <- E", "v[[I]] <- E", "v[i] <- w[i] <- E", "v[letters[I]] <- E", "w[i] <- w[i] + E", "w[g[i]] <- w[g[i]] + 1",
    "names(w)[i] <- letters[i]", "m[I, ] <- V", "m[i, ] <- c(E, E, E)", "m[I, J] <- E", "m[, J] <- E", "m[I] <- E",
    "m[i, 2:3] <- c(E, E)", "{ m[i, 1] <- E; m[1, 2] <- m[i, 1] }", "l[[I]] <- V", "l[[i]] <- list(a = E)", "l[I] <- E",
    "l[[length(l) + 1]] <- V", "l[[letters[I]]] <- V", "{ l[[i]] <- c(E, E); l[[i]][2] <- E }", "d$q[I] <- E",
    "d[I, 'q'] <- V", "d$r[i] <- E", "d[I, ] <- c(E, E)", "d[i, ] <- list(E, E)", "d[i, 1] <- E", "s <- E + s",
    "s <- s - E + E", "s <- s * E", "s <- 0.5 * s + E", "s <- max(s, E)", "k <- k + 1", "k <- k + 1L",
    "{ k <- k + 1; v[k] <- E }", "acc <- c(acc, V)", "acc <- append(acc, V)", "acc <- c(E, acc)",
    "rows <- rbind(rows, c(a = E, b = E))", "{ u <- c(E, E); rows <- rbind(rows, u) }", "rows <- cbind(rows, c(E, E))",
    "rows <- rbind(rows, data.frame(a = E, b = i))", "rows <- rbind(rows, data.frame(a = c(n = E), b = x[i]))",
    "{ u <- E; if (u > best) { best <- u; at <- i } }",
    "if (C) next", "if (C) next", "if (C) break", "if (C) stop('turn ', i)", "if (C) warning('odd')",
    "if (C) message('at ', i)", "{ S; S }",
    "{ for (j in R) b[j] <- E + j; w[i] <- sum(b) }", "{ for (j in 2:3) b[j] <- b[j - 1] + E; u <- b[3] }",
    "tryCatch(S, error = function(e) NULL)", "tryCatch(if (C) stop('no'), error = function(e) k <<- k + 1)",
    "u <- tryCatch(if (C) stop('no') else E, error = function(e) { w[i] <<- E; NA })",
    "d$q <- x * E", "d$r <- E", "{ d$r[i] <- E; u <- d$r[i] }", "{ d[i, 'r'] <- E; u <- d[i, 'r'] }", "m[, 2] <- E",
    "{ w[i] <- E; u <- w[i] }", "{ v[i] <- E; w[i] <- is.integer(v[i]) }",
    "{ u <- 0; while (u < i) u <- u + 2 }", "i <- I", "fresh <- V", "if (C) fresh <- E", "switch(g[i], S, S)",
    "{ f <- function(z) z + E; u <- f(1) }", "w[i] <- (u <- E) + 1",
    "{ key <- K; b[key] <- E; w[i] <- sum(b) }", "{ key <- K; b[key] <- E; u <- b[key] }",
    "{ for (key in K) b[key] <- E; l[[i]] <- b }", "{ key <- K; v[key] <- E; u <- v[K] }", "{ key <- K; l[key] <- E }",
    "{ b[1] <- E; b[2] <- E; u <- sum(b[K]); b[3] <- E }", "b[b < b[1]] <- E", "d[, 'q'] <- x > E", "l$z <- V",
    "{ l[[i]] <- V; l[[i]] <- E }", "{ u <- E; if (u > best) { best <- u; acc <- seq_len(i) } }", "s <- max(s)"
  ),
  T = c(
    "S", "S", "m[i, j] <- E + j", "m[j, 1] <- E", "if (j > 1) m[i, j] <- m[i, j - 1] + E", "s <- s + j / 10",
    "k <- k + 1", "acc <- c(acc, j * E)", "b[j] <- E", "{ T; T }", "if (j == 2) T", "if (j == J) next",
    "if (j == J) break", "w[j] <- E", "l[[length(l) + 1]] <- c(i, j)", "{ k <- k + 1; w[k] <- j }",
    "v[i] <- V", "v[i] <- j > 1", "rows <- rbind(rows, c(i, j))", "for (h in 1:j) s <- s + h * E"
  )
)

# Deeper down, the shorter of two templates wins, so that the code ends.
expand_loop <- function(code, grammar, depth = 0L) {
  if (is.call(code)) {
    for (k in seq_along(code)[vapply(code, is.language, NA)]) code[[k]] <- expand_loop(code[[k]], grammar, depth)
    return(code)
  }
  if (!as.character(code) %in% names(grammar)) return(code)
  templates <- sample(grammar[[as.character(code)]], 1L + depth %/% 3L, replace = TRUE)
  expand_loop(str2lang(templates[[which.min(nchar(templates))]]), grammar, depth + 1L)
}

draw_loop_case <- function(seed) {
  set.seed(seed, kind = "Mersenne-Twister", normal.kind = "Inversion", sample.kind = "Rejection")
  grammar <- loop_grammar
  if (chance(0.2)) grammar$N <- c("runif(1)", "sample(5, 1)")
  if (chance(0.5)) grammar$E <- c(grammar$E, rep(c("H", "N"), 2))
  body <- as.call(c(as.name("{"), rep(list(quote(S)), pick(c(1, 2, 2, 3, 3, 4)))))
  if (chance(0.15)) body <- quote(for (j in R) { T; T }) # nolint
  if (seed %% 16 == 0) body <- bquote({ S; u <- E; .(body); rm(u) }) # nolint
  loop <- expand_loop(call("for", quote(i), quote(Q), body), grammar)
  is_used <- names(loop_starts) %in% c(all.names(loop), "x", "u", "s", "w") & runif(length(loop_starts)) > 0.01
  starts <- Map(function(name, codes) assignment(name, str2lang(pick(codes))), names(loop_starts), loop_starts)
  block_of(c(unname(starts[is_used]), call("same_as_base", loop)))
}

# A loop that draws is held against R on a stream for each turn and, if it runs as a chain, on R's own generator too.
judge_loop <- function(loop, env, engine) {
  before <- as.list(env)
  is_random <- any(c("runif", "sample") %in% all.names(loop))
  found <- judge_loop_on(loop, env, before, engine, if (is_random) corpus$stream_seed)
  if (!is_random || found$why != "as one item" || length(eval(loop[[3L]], before)) == 1L) return(found)
  unseeded <- judge_loop_on(loop, env, before, engine, NULL)
  if (gpuapply::gpuLastRun()$items == 1) worst(list(found, unseeded)) else found
}

# The outcome of `run()`, whose value is all that it leaves.
loop_outcome <- function(run, env, before) {
  rm(list = names(env), envir = env)
  list2env(before, env)
  set.seed(1, kind = "Mersenne-Twister")
  outcome <- run()
  outcome$value <- list(as.list(env, all.names = TRUE, sorted = TRUE), globalenv()$.Random.seed)
  outcome
}

judge_loop_on <- function(loop, env, before, engine, seed) {
  want <- loop_outcome(function() if (is.null(seed)) corpus$outcome_of(loop, env) else in_base(loop, env), env, before)
  twin <- bquote(gpuapply::gpuize(.(loop), .device = .(engine$device), .seed = .(seed)))
  worst(lapply(engine$lanes, function(lanes) {
    saved <- options(gpuapply.lanes = if (!is.na(lanes)) lanes, gpuapply.cache_dir = FALSE)
    on.exit(options(saved))
    got <- loop_outcome(function() corpus$outcome_of(twin, env), env, before)
    if (isTRUE(got$refused)) judge_loop_refusal(got, before) else judge_loop_run(got, want, lanes)
  }))
}

judge_loop_run <- function(got, want, lanes) {
  # R itself promises neither NA nor NaN where the two meet.
  why <- disagreement(got, want, list(rel = 0, any_nan = TRUE))
  if (!identical(got$messages, want$messages)) why <- c(why, "the messages differ")[[1L]]
  if (!is.null(why)) return(verdict("differs", paste0(why, " (lanes: ", lanes, ")")))
  run <- gpuapply::gpuLastRun()
  # One turn may run in R for the variables that it leaves.
  if (is.null(want$error) && run$replayed <= (run$items > 1)) {
    return(verdict("same", if (run$items > 1) "as items" else "as one item"))
  }
  verdict("replayed", c(want$error, want$warnings, "base R has no condition")[[1L]])
}

judge_loop_refusal <- function(got, before) {
  if (grepl(".gpuize", got$error, fixed = TRUE)) return(verdict("differs", paste("it quotes our code:", got$error)))
  is_unchanged <- identical(got$value[[1L]], before[sort(names(before))])
  if (is_unchanged) verdict("refused", reason_of(got$error)) else verdict("differs", "a refusal changed a variable")
}
