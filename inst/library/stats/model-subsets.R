# Formulas that add up numeric columns of an item's choice, as in a search over subsets of predictors. They are too many
# to list, so there is a shape for each number of terms. Each is given by its `terms`, its `home` and its `response`,
# which is shared code in a string, or NULL where the first term names it.

.is_built_text <- function(text) .is_bytes(text) || !.is_shared(text) && .static(.are_all_spellings(.pool(text)))

.columns_in_text <- function(text, home) {
  if (!.static(.spells_only_sums(.parts(.as_bytes(text))$alphabet))) {
    .unsupported("a formula that an item pastes from several names can only add them; make a list of the formulas")
  }
  text <- gsub(" ", "", .as_bytes(text), fixed = TRUE)
  sides <- strsplit(text, "~", fixed = TRUE)[[1L]]
  terms <- strsplit(chartr("~", "+", text), "+", fixed = TRUE)[[1L]]
  is_whole <- sum(nchar(terms)) + length(terms) - 1L == nchar(text)
  if (length(sides) != 2L || !is_whole || nchar(sides[[1L]]) != nchar(terms[[1L]])) .left_to_r("a text is no formula")
  list(terms = terms, response = NULL, home = home)
}

.are_summable <- function(given, data) {
  if (!is.list(data) || !.is_shared(names(data))) return(FALSE)
  .static(all(.pool(given$terms) %in% c("", NA, .summable_columns(names(data), .empty_columns(data), given$response))))
}

# As `.by_shape_of_formula()`.
.by_number_of_columns <- function(given, data, f) {
  if (!is.list(data) || !.is_shared(names(data))) .unsupported("such a formula needs `data` with shared names")
  known <- .summable_columns(names(data), .empty_columns(data), given$response)
  if (!is.null(given$response)) known <- intersect(known, .pool(given$terms))
  picks <- match(given$terms, known)
  if (anyNA(picks) || anyDuplicated(picks) > 0L) .left_to_r("a term is no numeric column of `data`, or is repeated")
  fit_with <- function(count) {
    symbols <- .static(.column_symbols(count))
    slot <- function(j) list(symbol = symbols[[j]], columns = known, picks = picks[[j]])
    with_columns <- function(data) .with_shape_columns(data, lapply(.one_by_one(seq_len(count)), slot), 1L)
    formula <- .sum_of_columns(given$response, count)
    .fit_as_shape(formula, count, with_columns, .in_own_names(symbols, known[picks]), given$home, data, f)
  }
  least <- 1L + is.null(given$response)
  if (length(picks) < least) .left_to_r("a formula has no terms")
  .by_count(length(picks), least, .static(min(length(known), least + 9L)), fit_with)
}

# As `.by_shape_of_formula()`, for `response ~ .` on a data frame of columns that the item has picked.
.by_own_columns <- function(formula, data, f) {
  if (!.static(.is_response_on_dot(formula))) .unsupported("`.` must stand alone where columns differ by item")
  pool <- .pool(names(data))
  read <- .static(intersect(all.vars(formula), pool))
  if (!all(.are_names(pool)[match(names(data), pool)], read %in% names(data)) || anyDuplicated(names(data)) > 0L) {
    .left_to_r("the names of the columns are unusual")
  }
  terms <- names(data)[!names(data) %in% read]
  if (length(terms) == 0L) .left_to_r("a formula has no terms")
  fit_with <- function(count) {
    symbols <- .static(.column_symbols(count))
    with_columns <- function(data) {
      # New data, which need no response, mostly have names that all items share.
      kept <- if (.is_shared(names(data))) character() else read
      if (!is.data.frame(data) || !all(c(kept, terms) %in% names(data))) .lacks("data with only some of the columns")
      numbers <- function(name) .numeric_column(data, name)
      columns <- lapply(.one_by_one(seq_len(.static(length(kept)) + count)), function(j) numbers(c(kept, terms)[[j]]))
      .frame_of(.with_names(columns, c(kept, symbols)), .held_row_names(data))
    }
    spelled <- .with_dot_as(formula, symbols)
    .fit_as_shape(spelled, count, with_columns, .in_own_names(symbols, terms), environment(formula), data, f)
  }
  .by_count(length(terms), 1L, .static(min(length(pool) - 2L - length(read), 10L)), fit_with)
}

.numeric_column <- function(data, name) {
  .by_form(.frame_columns(data)[[name]], function(column) {
    if (!is.numeric(column) || is.object(column) || is.array(column)) .lacks("picked columns that are not numbers")
    as.vector(column)
  })
}

# A function that puts the item's `names` in the place of the `symbols` among some labels.
.in_own_names <- function(symbols, names) {
  function(labels) {
    places <- match(labels, symbols, 0L)
    .tabulate(.static(length(labels)), function(i) .pick(places[[i]] == 0L, labels[[i]], names[[max(places[[i]], 1L)]]))
  }
}

# f(count) with a constant count. Each is compiled only once some item has nearly as many.
.by_count <- function(count, least, most, f) {
  if (.is_shared(count) && .static(count <= 100L)) return(f(.static(count)))
  if (least > most) .lacks("so many terms, where items differ in their number")
  if (if (least %% 3L == 0L) .usually(count <= least) else count <= least) return(f(least))
  .by_count(count, .static(least + 1L), most, f)
}
