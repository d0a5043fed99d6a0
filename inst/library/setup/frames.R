# What R works out about the names and the keys of data frames.

.merged_names <- function(keys, left, right, suffixes, avoids_keys) {
  both <- intersect(left, right)
  c(
    keys, ifelse(left %in% both, paste0(left, suffixes[[1L]]), left),
    ifelse(right %in% c(both, if (avoids_keys) keys), paste0(right, suffixes[[2L]]), right)
  )
}

.ranks_of_pasted <- function(keys) rank(do.call(paste, c(expand.grid(unname(keys)), sep = "\r")), ties.method = "min")

.has_left_dot <- function(formula) length(formula) == 3L && identical(formula[[2L]], quote(.))

# A dot on the left stands for all columns that are not on the right.
.with_left_dot <- function(formula, columns) {
  formula[[2L]] <- as.call(c(quote(cbind), lapply(setdiff(columns, all.vars(formula[[3L]])), as.name)))
  formula
}

.variable_titles <- function(formula) vapply(as.list(attr(stats::terms(formula), "variables"))[-1L], deparse1, "")

.is_na_pass <- function(na.action) identical(.name_of_na_action(na.action), "na.pass")

# The variables that code assigns, in that order, each with whether it is sure to, or with NA where it is removed.
.assigned_in <- function(code, is_sure = TRUE) {
  head <- .head_name(code)
  if (head %in% c("", "function", "~", "local")) return(logical())
  inner <- unlist(lapply(unname(.arguments_in(code)), .assigned_in, is_sure && head %in% c("{", "<-", "=")))
  if (head == "rm" && is.null(names(code))) return(vapply(as.character(code[-1L]), function(name) NA, NA))
  if (head %in% c("assign", "eval", "rm")) return(c(inner, `?` = FALSE))
  if (!head %in% c("<-", "=", "for")) return(inner)
  c(inner, setNames(is_sure && head != "for", c(all.vars(code[[2L]]), code[[2L]])[[1L]]))
}

# Those that within() makes or changes, last first, or NA if only running the code shows which they are.
.made_within <- function(code, columns) {
  is_sure <- .assigned_in(code)
  if (any(is.na(is_sure) & duplicated(names(is_sure), fromLast = TRUE))) return(NA)
  is_sure <- is_sure[!duplicated(names(is_sure))]
  if (isTRUE(all(is_sure | names(is_sure) %in% columns))) rev(as.character(names(is_sure))) else NA
}

# The columns that nlme's grouped data need in order to stay so, with the groups' last.
.grouping_columns <- function(formula, outer, inner) {
  c(unlist(lapply(c(outer, inner), all.vars)), all.vars(formula), deparse1(formula[[3L]][[3L]]))
}

.frame_made_by_r <- function(x, ...) as.data.frame(x, ...)
