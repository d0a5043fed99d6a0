# Grouped data, such as `ChickWeight`. Until nlme is loaded, R indexes them as any data frame.

class_entry(c(groupedData, nfGroupedData, nfnGroupedData, nffGroupedData), pure_methods, of_package)

.has_nlme_methods <- function(x) inherits(x, "groupedData") && .static(.is_loaded("nlme", .this_call()))

# It has no entry, as the search for its original would load nlme.
`[.groupedData` <- function(x, ..., drop = NULL) {
  if (.has_nlme_methods(x)) `nlme::[.groupedData`(x, ..., drop = drop) else .frame_part(x, ..., drop = drop)
}

entry(`nlme::[.groupedData`, method,
  probe(picks, c(datasets::Orange[x, ]), c(datasets::Orange[rep_len(x, 35L), ]), datasets::Orange[x, 1:2])
)
`nlme::[.groupedData` <- function(x, ..., drop = NULL) {
  known <- c("names", "row.names", "class", "formula", "outer", "inner", "labels", "units", "FUN", "order.groups")
  if (!all(names(attributes(x)) %in% known)) .lacks("grouped data with attributes; convert them with as.data.frame()")
  needed <- .static(.grouping_columns(attr(x, "formula"), attr(x, "outer"), attr(x, "inner")))
  part <- .frame_part(.frame_like(.frame_columns(x), x), ..., drop = drop)
  if (!is.data.frame(part)) return(part)
  if (!.decided(all(needed %in% names(part)))) {
    if (nrow(part) == 1L && !isFALSE(drop)) .lacks("some cells of one row of grouped data; pass `drop = FALSE`")
    return(part)
  }
  if (.decided(nrow(part) == nrow(x))) return(.frame_with(x, .frame_columns(part), .held_row_names(part)))
  if (!is.ordered(part[[needed[[length(needed)]]]])) .lacks("groups with no order; convert with as.data.frame()")
  columns <- lapply(.one_by_one(.frame_columns(part)), function(column) {
    if (!is.factor(column)) return(column)
    .check_no_further_attributes(column)
    droplevels(column)
  })
  for (name in c("FUN", "order.groups")) attr(x, name) <- .refused_field(name)
  .frame_with(x, columns, .held_row_names(part))
}
