# What the running R does where its versions differ.

.formals_of <- function(name) {
  f <- .own_function(name)
  as.character(if (typeof(f) == "closure") names(formals(f)))
}

# The arguments that R takes in a call of this function, which for a generic are those of its default method.
.formals_in_r <- function(name) {
  of_method <- .formals_of(paste0(name, ".default"))
  if (length(of_method) > 0L) of_method else .formals_of(name)
}

# The arguments that a stand-in must not take for a part of its `...`. That for a method may hand any on to its generic.
.formals_beside_dots <- function(name) {
  parts <- strsplit(name, ".", fixed = TRUE)[[1L]]
  stems <- Reduce(function(stem, part) paste(stem, part, sep = "."), parts, accumulate = TRUE)[-length(parts)]
  is_generic <- function(stem) nzchar(stem) && (is.primitive(.own_function(stem)) || length(.generic_of(stem)) > 0L)
  if (any(vapply(stems, is_generic, NA))) character() else .formals_of(name)
}

.takes <- function(name, argument) argument %in% .formals_in_r(name)

.keeps_class_of_table <- function() inherits(structure(1:2, dim = 2L, class = c("own", "table"))[1:2], "own")

.raises_error <- function(code) inherits(tryCatch(code, error = identity), "error")

.label_of_missing_count <- function() names(summary(NA_real_))[[7L]]

.quantiles_are_doubles <- function() is.double(quantile(1L, 0, type = 1L))

.unit_steps_are_ranges <- function() is.integer(seq.int(1, 2, by = 1))

.repeated_factors_keep_names <- function() !is.null(names(rep_len(factor(c(a = 1)), 1L)))

.short_differences_keep_form <- function() is.matrix(diff(matrix(0)))

.named_parts_keep_arrays <- function() is.array(`[<-`(array(0, 1L, list("a")), "a", value = 1))

.class_of_matrix_is_implied <- function() !is.object(`class<-`(matrix(0), c("matrix", "array")))

.transform_mends_names <- function() !"a b" %in% names(transform(data.frame(a = 0), `a b` = 0))

.subset_warns_of_extras <- function() inherits(tryCatch(subset(data.frame(), extra = 0), warning = identity), "warning")

.parts_of_series_are_series <- function() is.ts(head(ts(1:2), 1L))

.dates_need_an_origin <- function() .raises_error(as.Date(0))

.dates_match_as_text <- function() !(.Date(0) %in% 0)

.objects_match_as_text <- function() !(TRUE %in% I(1))

.date_sequences_keep_integers <- function() is.integer(seq(.Date(0L), by = 2L, length.out = 2L))

.monthly_dates_are_integers <- function(from_integer) {
  is.integer(seq(.Date(if (from_integer) 0L else 0), by = "month", length.out = 2L))
}

.date_differences_take_units <- function() units(diff(.Date(1:2), units = "weeks")) == "weeks"

.unique_keeps_time_differences <- function() is.object(unique(.difftime(0, "days")))

.formula_tests_reject_paired <- function() .raises_error(t.test(c(1, 2, 4, 8) ~ c(1, 1, 2, 2), paired = FALSE))

.ranks_with_ties_are_exact <- function() grepl("exact", suppressWarnings(wilcox.test(c(1, 1)))$method, fixed = TRUE)

.upper_rank_tail_is_complement <- function() wilcox.test(1:100)$p.value == 0

.has_function <- function(name) !is.null(.own_function(name))

.ks_test_keeps_data <- function() "data" %in% names(ks.test(1:2, 3:4))

.matrix_stats_keeps_names <- function(name) {
  found <- suppressWarnings(getExportedValue("matrixStats", name)(matrix(c(1, 2, 4, 3), 2L, dimnames = list(1:2, 1:2))))
  !is.null(if (is.matrix(found)) rownames(found) else names(found))
}

.matrix_stats_warns_of_ties <- function() getNamespaceVersion("matrixStats") >= numeric_version("1.3.0")

.matrix_stats_refines <- function(name) "refine" %in% names(formals(getExportedValue("matrixStats", name)))

.matrix_stats_names_all_probs <- function() {
  !is.null(colnames(getExportedValue("matrixStats", "rowQuantiles")(diag(2), useNames = FALSE)))
}

# Whether data.table's mean by group adds in a long double when it drops NA. Its `[` serves only callers that know it.
.table_mean_is_long <- function() {
  table <- getExportedValue("data.table", "data.table")(v = c(1, 2^-60, -1), u = 1L)
  eval(quote(table[, mean(v, na.rm = TRUE), by = "u"]), list(table = table), globalenv())$V1 > 0
}

.usual_standardised_type <- function() eval(formals(.own_function("rstandard.glm"))$type)[[1L]]

.tibbles_lose_inner_names <- function(call) {
  is.null(names(as.data.frame(getExportedValue("tibble", "tibble")(a = c(b = 0)))$a))
}
