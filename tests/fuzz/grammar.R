# The language that programs are drawn from. In a template, a capital letter stands for any expression of its sort:
#
#   S  one number      V  as many as `x` has   U  three      W  any number of them
#   C  a condition     B  a logical like V     K  a count    P  a position, from 1
#   M  length(x) by 3  Q  3 by 3               L  a list     I  any index of a vector
#   R  a value that may not be exactly rounded, and so stands only in a result, bare or compared
#   A  anything at all, handed to any function, which may well fail
#   D  a statement     E  one or more of them
#
# Numbers are logical, integer or double, and may be missing. `.s`, `.v`, `.u`, `.w`, `.m` and `.l` are variables of
# those sorts, the same one throughout a template. `.i`, `.e` and `.t` are new variables: a position, an element and a
# count of turns. The names in `functions` stand for one of theirs, and `.flag` is TRUE or FALSE.
#
# `leaves` end the recursion, `risky` forms often fail or warn, and `random` ones draw.

functions <- list(
  .op = c("+", "+", "+", "-", "-", "*", "*", "/", "pmin", "pmax"),
  .compare = c("<", "<=", ">", ">=", "==", "!="),
  .math = c("-", "abs", "floor", "ceiling", "trunc", "round", "sign", "is.na", "is.finite", "!", "as.double", "+"),
  .summary = c("sum", "sum", "length", "anyNA", "median", "NROW"),
  .unary = c(
    "-", "+", "!", "abs", "sign", "floor", "round", "sqrt", "cumsum", "cummax", "cummin", "sum", "min", "max", "range",
    "any", "all", "length", "lengths", "names", "dim", "dimnames", "nrow", "NCOL", "rownames", "colnames", "t", "drop",
    "diag", "c", "rev", "sort", "order", "rank", "unique", "duplicated", "which", "which.max", "which.min", "diff",
    "median", "head", "tail", "unname", "unlist", "list", "as.list", "as.vector", "as.matrix", "matrix", "as.integer",
    "as.double", "as.logical",
    "is.na", "is.nan", "is.finite", "is.infinite", "anyNA", "is.null", "is.numeric", "is.vector", "is.matrix",
    "is.atomic", "isTRUE", "seq_along", "seq_len", "seq", "rowSums", "colSums", "crossprod", "tcrossprod", "cbind",
    "rbind", "row",
    "upper.tri", "tabulate", "typeof", "class", "simplify2array", "is.unsorted", "pmax", "numeric"
  ),
  .binary = c(
    "+", "-", "*", "/", "%%", "%/%", "<", "==", "&", "|", "&&", "xor", "%*%", "%in%", ":", "[", "[", "[[", "c", "cbind",
    "rbind", "pmin", "pmax", "min", "max", "sum", "range", "any", "rep", "rep_len", "match", "union", "intersect",
    "setdiff", "outer", "crossprod", "tcrossprod", "append", "head", "tail", "round", "identical", "setNames", "matrix",
    "order", "bitwAnd", "seq", "names<-", "length<-", "dim<-", "diag<-"
  )
)

grammar <- list()

grammar$S <- list(
  leaves = alist(.s, .s, .s, .s, y, cs, x[1], x[2L], .u[[2]], length(x), 0, 1, 2, 0.5, -1.5, 0L, 1L, 3L, TRUE, FALSE),
  forms = alist(
    .op(S, S), .op(S, S), .op(S, S), .op(S, S), .op(.s, S), .math(S), .math(S), .compare(S, S), C, K, P,
    S %% 3L, S %/% 2L, S %% 0.75, S %/% -2, S^2, sqrt(abs(S)), round(S, 1), S & S, S | S, xor(S, S),
    as.integer(pmin(pmax(S, -99L), 99L)), as.logical(S), bitwAnd(K, 5L), bitwXor(K, P), bitwShiftL(P, K),
    if (C) S else S, if (C) S else S, if (C) NA else S, ifelse(.compare(S, S), S, S),
    switch(K %% 3L + 1L, S, S, S), switch(if (C) "a" else cn, a = S, b = , c = S, S),
    .summary(W), .summary(V), sum(V), sum(V * V), sum(W, na.rm = .flag), sum(S, W),
    sum(W, S, V), prod(U, S, U), sum(B), sum(B, na.rm = TRUE),
    sum(M), max(W, S), min(V, S), max(W, -9L, na.rm = TRUE), min(9, W, na.rm = .flag), max(S, S), min(U), prod(U),
    any(B), all(B), any(B, na.rm = TRUE), all(W > S, C), median(W, na.rm = TRUE), which.max(c(W, 0)),
    which.min(c(1L, V)), W[P], V[P], .v[P], .w[P], U[[K %% 3L + 1L]], U["b"], .u[[cp]], c(S, W)[[1]], rev(W)[1],
    sort(W)[P], order(W)[P], sort(c(unname(W), 1:3), partial = 3L)[3L], which(B)[1],
    Q[2, cp], Q[[cp, 1L]], M[P], Q[cbind(cp, 2)], sum(diag(Q)), drop(U %*% U), nrow(M), L$a, L[["a"]], cl$a,
    match(S, W), S %in% W, findInterval(S, c(-1, 0, 2)), length(unique(W)), anyDuplicated(W), is.null(names(W)),
    is.integer(S), is.double(W), is.logical(V), identical(S, S), is.unsorted(W),
    h1(V, S), h1(x), h1(y = S, W), g(S), g(S), (function(a, b = a + 1L) .op(a, b))(S),
    (function(a, b) if (missing(b)) a else b)(S), (function(a, b) if (C) a else b)(S, S),
    (function(...) sum(...))(S, W), Reduce(function(a, .e) .op(a, S), W, S), do.call(max, list(S, S)),
    local({ .s <- S; .op(.s, S) }),
    (.s <- S), { .s <- S; S }, suppressWarnings(max(W)), suppressWarnings(sqrt(S)), suppressWarnings(S * 1000000000L)
  ),
  risky = alist(
    max(W), min(V), W[[P]], V[[P]], sqrt(S), as.integer(S * 1e9), S + .Machine$integer.max, M[P, 2], S %% S, S %/% S,
    NA, NA_integer_, NA_real_, NaN, Inf, -Inf, W[I], if (C) stop("no") else S, tryCatch(W[[P]], error = function(e) S)
  ),
  random = alist(
    runif(1), runif(1, -2, 2), round(4 * rnorm(1)), sample(5L, 1), sample.int(P, 1L), rbinom(1, K, 0.5), rpois(1, 3),
    floor(4 * rexp(1))
  )
)

# Reflection, dispatch and strings.
grammar$S$forms <- c(grammar$S$forms, alist(
  eval(quote(S)), eval(bquote(.(S) + S)), eval(substitute(a - b, list(a = S, b = quote(S)))), eval(call("max", S, S)),
  do.call(sum, alist(S, W)), (function(a) eval(substitute(a), parent.frame()))(S), get(if (C) "y" else "cs"),
  (function(a, b) length(match.call()) + a)(S), with(list2env(list(a = S)), a + S),
  (function() { on.exit(.s <<- S); S })(), local({ own <- new.env(); own$a <- S; if (C) own$a <- S; own$a }),
  match(match.arg(if (C) "al" else "b", c("alpha", "beta")), c("beta", "alpha")),
  local({
    generic <- function(o, ...) UseMethod("generic")
    generic.a <- function(o, ...) NextMethod() + S
    generic.default <- function(o, ...) unclass(o)
    generic(if (C) structure(S, class = "a") else structure(S, class = "b"))
  }),
  local({ Ops.kept <- function(e1, e2) -unclass(NextMethod()); structure(S, class = "kept") * S }),
  inherits(structure(W, class = "a") + structure(V, class = "b"), "a"), is.object(U * structure(W, class = "a")),
  nchar(paste(c("ab", "c", "")[c(P, P)], collapse = "-")), substr("gattacagattaca", P, P + K) == "at",
  sum(strsplit(toupper(paste0(cn, K, "xyzxyzxyz")), "")[[1]] %in% c("A", "X")),
  utf8ToInt(substring("fuzzing the strings", P, P + 9L))[1]
))

grammar$V <- list(
  leaves = alist(x, x, x, .v, .v, .v, seq_along(x)),
  forms = alist(
    .op(V, V), .op(V, V), .op(V, S), .op(V, S), V + S, S - V, S * V, .math(V), .math(V), B, V %% 3L, V %/% 2, V^2,
    sqrt(abs(V)), rev(V), cumsum(V), cummax(V), cummin(V), cumsum(B), ifelse(B, V, V), ifelse(B, S, V),
    pmin(V, V, na.rm = TRUE),
    sort(V, na.last = TRUE), order(V), order(V, V), order(V, decreasing = TRUE), rank(V), .v[order(V)], match(V, W),
    rank(V, ties.method = "first"), rank(V, ties.method = "min", na.last = "keep"), replace(V, which(B), S), unname(V),
    numeric(length(x)), integer(length(x)), logical(length(x)), rep(S, length(x)), rep_len(U, length(x)),
    W[seq_along(x)], c(S, V)[seq_along(x)], c(V, S)[-1], diff(c(S, V)), if (C) V else V, if (C) V else V,
    M[, cp], M[, 1], rowSums(M), drop(M %*% U), L$b, h2(V, S), h2(V),
    vapply(V, function(.e) S, 0), vapply(seq_along(x), function(.i) S, numeric(1)),
    c(unlist(lapply(V, function(.e) S)), x[0]), Reduce(`+`, V, S, accumulate = TRUE)[-1]
  ),
  risky = alist(
    V + W, V * U, sqrt(V), sapply(V, function(.e) S), mapply(function(.e, b) .op(S, b), V, V), apply(M, 1, max)
  ),
  random = alist(
    runif(length(x)), V[sample.int(length(x))], .v[sample.int(length(x), replace = TRUE)], rbinom(length(x), 2, 0.5)
  )
)

grammar$U <- list(
  leaves = alist(.u, .u, cu, 1:3, c(a = 1, b = -2, c = 0.5), c(TRUE, FALSE, TRUE)),
  forms = alist(
    c(S, S, S), c(S, S, S), c(a = S, b = S, c = S), .op(U, U), .op(U, S), .math(U), .compare(U, S), rev(U), cumsum(U),
    cumprod(U), W[1:3], V[c(P, P, P)], U[c("c", "a", "b")], setNames(U, c("b", "c", "a")), rep(S, 3), c(range(W, S), S),
    order(U),
    sort(U, na.last = TRUE), if (C) U else U, ifelse(U > S, U, S), tabulate(c(P, P), 3),
    colSums(M), colSums(Q, na.rm = TRUE), Q[cp, ], Q[, 2], diag(Q), drop(Q %*% U), drop(V %*% M), apply(Q, 1, max),
    apply(M, 2, function(a) .summary(a)), sapply(1:3, function(.i) S), sapply(U, function(.e) S),
    mapply(function(.e, b) S + b, U, U)
  ),
  risky = alist(M[P, ], quantile(W, c(0, 0.5, 0.75))),
  random = alist(
    sample(3), sample(10, 3), runif(3), sample(c(-1, 1), 3, TRUE), sample(4, 3, TRUE, prob = c(1, 2, 4, 1))
  )
)

grammar$W <- list(
  leaves = alist(.w, .w, .w, x, x, .v, .u, cw, cw, numeric(0), integer(0)),
  forms = alist(
    V, V, V, U, S, c(W, S), c(S, W), c(W, W), c(a = S, W), c(W, NULL), W[I], W[I], V[I], .w[I], V[B], V[B], .w[.w > S],
    which(B), .op(W, S), .math(W), .compare(W, S), rev(W), sort(W), sort(W, decreasing = TRUE), unique(W), diff(W),
    diff(V, lag = 2), cumsum(W), head(W, K), tail(W, K), head(W, -1), tail(W, -K), rep(W, K), rep(U, each = K),
    rep(U, times = c(K, 1, K)), seq_len(K), K:P, seq(K, 6, by = 2), seq(0, 1, length.out = 5), numeric(K),
    append(W, S, K), which.max(W), which(W > S), .w[!is.na(.w)], setdiff(W, W), union(W, U), intersect(W, W),
    rle(unname(W))$lengths, duplicated(W), if (C) W else W, if (C) W else S, c(M), c(t(M)), M[which(B), cp],
    c(Q[-cp, ]), .m[which(.m > S)], Q[upper.tri(cq)], dim(M), unlist(L), L[[2]], h3(W, S), h3(V),
    Filter(function(.e) C, W), c(unlist(lapply(seq_len(K), function(.i) W)), x[0])
  ),
  risky = alist(NULL, if (C) W, W + W, W[W], range(W), seq_len(S), rep(W, U), M[I]),
  random = alist(runif(K), sample(P), .w[sample.int(length(.w))], sample(6, K, replace = TRUE))
)

grammar$I <- list(
  leaves = alist(1, 2L, -1, 0, 1:2, c(TRUE, FALSE), TRUE, -(1:2), integer(0), NA, c(3, 1, 1), 2.9),
  forms = alist(
    P, K, -P, -K, c(P, P), c(K, K, P), -c(P, K), K:P, seq_len(K), -seq_len(K), B, B, which(B), -which(B), C, c(C, C),
    c(P, NA), "a", c("b", "z"), cn, order(V), length(x), length(x) + 1L, if (C) P else -P, if (C) P else TRUE, P + 0.5
  ),
  risky = alist(S, c(K, -K), U)
)

grammar$C <- list(
  leaves = alist(
    isTRUE(.s > 0), isTRUE(y > 1), isTRUE(x[1] < x[2]), length(x) > 2, length(.w) > 1L, cf, is.na(.s), TRUE
  ),
  forms = alist(
    isTRUE(.compare(S, S)), isTRUE(.compare(S, S)), isTRUE(.compare(S, S)), !is.na(.s) && .s > 1, .compare(K, K),
    K %% 2 == 0, C && C, C || C, !C, C & C, xor(C, C), is.na(S), is.finite(S), anyNA(W), any(B, na.rm = TRUE),
    isTRUE(all(B)), S %in% W, length(W) > K, isFALSE(S > S), cn == "b"
  ),
  risky = alist(.compare(S, S), .compare(S, S), S, any(B), S > 0 && C),
  random = alist(runif(1) < 0.5)
)

grammar$B <- list(
  leaves = alist(x > 0, x <= y, .v > 1, is.na(x)),
  forms = alist(
    .compare(V, S), .compare(V, S), .compare(V, V), !B, B & B, B | B, B & C, is.na(V), is.finite(V), V %in% W,
    duplicated(V), !is.na(.v) & .v > 0, seq_along(x) %% 2L == 0L
  )
)

grammar$K <- list(
  leaves = alist(0, 1L, 2, 3L, ck, ck, length(x) %% 4L),
  forms = alist(
    sum(B, na.rm = TRUE) %% 5L, min(length(W), 4L), if (C) K else K, as.integer(C), min(abs(round(S)), 4, na.rm = TRUE),
    P %% 3L
  ),
  random = alist(sample(0:3, 1))
)

grammar$P <- list(
  leaves = alist(1, 1L, 2L, 3, cp, max(length(x), 1L)),
  forms = alist(K + 1L, K + 1, if (C) P else P, which.max(c(V, 0)), length(.w) %% 7L + 1L, 20L)
)

grammar$M <- list(
  leaves = alist(.m, .m, cbind(x, 1, -x, deparse.level = 0)[seq_along(x), , drop = FALSE], outer(x, 1:3)),
  forms = alist(
    cbind(V, V, V), cbind(a = V, b = V, c = V), matrix(S, length(x), 3), matrix(c(V, V, V), ncol = 3),
    t(rbind(V, V, V)), matrix(c(V, V, V), ncol = 3, byrow = TRUE), outer(V, U), outer(V, U, "+"), M + M, M * S, M - V,
    .math(M), .compare(M, S), M %*% Q, M[order(V), , drop = FALSE], M[, c(3, cp, 1), drop = FALSE], sweep(M, 2, U),
    ifelse(.m > S, .m, S), if (C) M else M
  )
)

grammar$Q <- list(
  leaves = alist(cq, cq, diag(3), matrix(1:9, 3)),
  forms = alist(
    crossprod(M), t(M) %*% M, tcrossprod(U), U %o% U, Q %*% Q, t(Q), Q + Q, Q * S, Q - U, diag(U), rbind(U, U, U),
    cbind(U, S, U), matrix(W[1:9], 3), Q[3:1, ], apply(Q, 2, cumsum), sapply(1:3, function(.i) U), if (C) Q else Q
  )
)

grammar$L <- list(
  leaves = alist(.l, .l, list(a = y, b = x)),
  forms = alist(
    list(a = S, b = V), list(a = S, b = V), if (C) L else L, lapply(L, function(a) .math(a)), L[c("a", "b")]
  )
)

grammar$R <- list(
  leaves = alist(mean(x), exp(y)),
  forms = alist(
    mean(V), mean(W, na.rm = TRUE), var(V), sd(W), exp(-abs(V)), log1p(abs(W)), log(abs(S)), tanh(V), atan2(V, S),
    abs(V)^1.5, S^3, pnorm(V), dnorm(S), lgamma(abs(V) + 1), rowMeans(M), colMeans(M), mad(W), prod(V), cumprod(W),
    c(R, R), if (C) R else R, quantile(W, 0.3, na.rm = TRUE), weighted.mean(V, seq_along(x)), cov(V, V), cor(V, V),
    mean(W, trim = 0.2), sum(R), mean(R), var(as.double(R)), R > S, which.max(R), rank(R), order(R), floor(R), round(R, 1),
    log(exp(V)) == V
  ),
  random = alist(rnorm(K), rnorm(length(x)), rexp(2), rgamma(1, 2.5))
)

grammar$A <- list(
  leaves = alist(
    x, x, x, y, y, S, V, W, W, U, M, Q, L, B, K, P, I, cs, cw, cu, cq, cl, NULL, NA, NaN, x[0], x[1], c(a = y), y / 0,
    -y, rbind(x), cbind(x), matrix(y), .m[0, ], cq[, 0], array(x), array(y, c(2, 1, 2)), list(), list(y, NULL),
    names(x), cn, c(a = 0, y, 2L)[-1], list(a = 0, y, x)[-1], setNames(c(y, 1), c(NA, "a")), if (C) co else x,
    array(c(y, 2), 2, list(c("a", "b"))), rbind(a = x, 1), list(a = list(y), x),
    co, co, co, co[P], co[I], structure(x, unit = "m"), structure(x, class = "thing"), letters[K:P]
  ),
  forms = alist(
    .unary(A), .unary(A), .unary(A), .unary(A), .unary(A), .unary(A), .unary(A), .unary(A), .binary(A, A),
    .binary(A, A), .binary(A, A), .binary(A, A), .binary(A, A), .binary(A, A), .binary(A, A), .binary(A, A), A[], A[I],
    A[I, ], A[, I], A[I, I], A[I, I, drop = FALSE], `[<-`(A, I, A), `[<-`(A, A, A), `[[<-`(A, P, A), `[<-`(A, I, , A),
    `$<-`(A, "a", A), A$a,
    ifelse(A, A, A), if (C) A else A, c(a = A, b = A), sapply(A, .unary), lapply(A, .unary), apply(A, 1, .unary),
    apply(A, 2, .unary), mapply(.binary, A, A), Reduce(.binary, A), do.call(.binary, list(A, A)), sum(A, na.rm = TRUE),
    tryCatch(.unary(A), error = function(e) -7), tryCatch(A, error = function(e) -7), tryCatch(A, error = function(e) -7),
    tryCatch(.binary(A, A), error = function(e) -7, warning = function(w) -8), max(A, na.rm = TRUE), rep(A, each = K),
    rep(A, length.out = K), sort(A, decreasing = TRUE), { kept <- A; for (.e in A) kept <- .e; kept }
  )
)

grammar$D <- list(
  leaves = alist(
    .s <- S, .s <- S, .s <- S, .s <- .op(.s, S), .s <- .op(.s, S), .v <- V, .v <- V, .v <- .op(.v, V), .u <- U, .w <- W,
    .w <- W, .m <- M, .l <- L, .w <- c(.w, S), .w <- c(S, .w), .w <- .w[-1], .w[length(.w) + 1L] <- S, .w[P] <- S,
    .w[[P]] <- S, .w[-P] <- S, .w[K] <- S, .w[c(P, P)] <- c(S, S), .w[seq_len(K)] <- S, .w[.w > S] <- S,
    length(.w) <- K,
    .v[B] <- S, .v[which(B)] <- S, .v[] <- V, .v[order(V)] <- V, .v[is.na(.v)] <- S, .v[min(P, length(x))] <- S,
    names(.v) <- NULL, .u[cp] <- S, .u[[2]] <- S, .u[-cp] <- c(S, S), .u[c(3, 1, 2)] <- U,
    names(.u) <- c("a", "b", "c"),
    .m[, cp] <- V, .m[which(B), 2] <- S, .m[.m > S] <- S, .m[] <- M, colnames(.m) <- c("a", "b", "c"),
    .l$a <- S, .l[["b"]] <- V, .l$b[which(B)] <- S, .s <- .s2 <- S, g(S),
    { kept <- .v; .v <- .v2; .v2 <- kept }, { kept <- .w; .w[P] <- S; .w2 <- kept },
    { kept <- .s; .s <- .s2; .s2 <- kept }
  ),
  forms = alist(
    if (C) E, if (C) E, if (C) E else E, if (C) E else E, if (C) E else if (C) E else E, switch(K + 1, E, E, E),
    for (.i in seq_along(x)) E, for (.i in seq_len(K)) E, for (.i in 1:3) E, for (.i in rev(seq_along(x))) E,
    for (.i in 1:20) E, for (.e in V) E, for (.e in head(W, 20)) E,
    for (.i in seq_along(x)) { .v[.i] <- S; D }, for (.i in seq_along(x)[-1]) .v[.i] <- .op(.v[.i - 1], S),
    for (.i in seq_along(x)) { .m[.i, ] <- U; D }, for (.i in seq_along(x)) .m[.i, cp] <- .op(.m[.i, 1], S),
    { .t <- 0L; while (.t < 4L && C) { .t <- .t + 1L; E } }, { .t <- K; while (.t > 0) { .t <- .t - 1; E } },
    { .t <- 1; while (.t <= length(x)) { .v[.t] <- S; .t <- .t + 1; D } },
    { .t <- K; if (any(c(.t - 1, V) < 0, na.rm = TRUE)) stop("negative"); while (.t != 1) .t <- .t - 1 },
    { .t <- 0L; while (.t < P) { .t <- .t + 1L; E } },
    { .t <- 0; repeat { if ((.t <- .t + 1) > 5 || C) break; E } },
    { .w <- NULL; for (.i in seq_len(P)) .w <- c(.w, S) }, for (.i in seq_along(x)) { .w <- c(.w, S); D },
    { .w <- S; for (.i in 1:20) { D; .w[.i + 1L] <- .op(.w[.i], S) } }
  ),
  risky = alist(
    .w[I] <- W, .w[I] <- S, .w[B] <- S, .w["b"] <- S, .v[P] <- S, .m[P, P] <- S, stopifnot(C), if (C) stop("item ", K),
    if (C) warning("careful"), .l$a <- NULL, for (.i in 1:length(x)) E
  )
)

# These stand only in a loop.
exits <- alist(if (C) break, if (C) next, if (C) { D; break }, if (C) { D; next })

# What a function may give. The variables show what its statements did.
results <- alist(
  S, V, W, c(.s, .s2, S), c(.s, .v), c(.w, .s), .v, .w, .m, .l, c(.u, sum(.w), sum(.v)), if (C) .w else .s,
  c(n = .s, m = S), list(.s, .v, .w), list(s = .s, t = .s2, v = .v, w = .w, u = .u),
  list(.s, .s2, .v, .v2, .w, .w2, .u, .m, .l), list(Q, .w), list(W, V, S), c(R, .s), list(R, .v, .w)
)
