# Each item draws from its own L'Ecuyer-CMRG stream. A seed is a number, from which the first item's state follows, or a
# list with a state for each item.

# `.Random.seed[1]` for L'Ecuyer-CMRG with the default ways of drawing normal variates and samples.
default_lecuyer_code <- 10407L
lecuyer_moduli <- rep(c(4294967087, 4294944443), each = 3L)

check_seed <- function(seed, items) {
  if (is.list(seed)) {
    if (length(seed) != items) {
      stop_argument(sprintf("`.seed` is a list of %.0f states, but there are %.0f items.", length(seed), items))
    }
    if (!are_states(seed)) {
      stop_argument("Each state in `.seed` must be a value of `.Random.seed` for the \"L'Ecuyer-CMRG\" generator.")
    }
  } else if (!is.numeric(seed) || !isTRUE(abs(seed) <= .Machine$integer.max)) {
    stop_argument("`.seed` must be NULL, TRUE, one number as for set.seed(), or a list with a state for each item.")
  }
}

are_states <- function(states) {
  if (!all(vapply(states, is.integer, NA)) || any(lengths(states) != 7L)) return(FALSE)
  states <- matrix(unlist(states, use.names = FALSE), 7L)
  words <- states[-1L, , drop = FALSE] %% 2^32
  # The word 2^31 looks like NA.
  words[is.na(words)] <- 2^31
  isTRUE(all(states[1L, ] %% 100L == default_lecuyer_code %% 100L)) && all(words < lecuyer_moduli) &&
    all(colSums(words[1:3, , drop = FALSE]) > 0) && all(colSums(words[4:6, , drop = FALSE]) > 0)
}

# The bridge calls this for a FUN that draws. Gives six words for the first item or for each one, or a refusal.
device_states <- function(results) {
  results$may_draw <- TRUE
  seed <- results$seed
  is_default <- if (is.list(seed)) {
    all(vapply(seed, `[[`, 0L, 1L) == default_lecuyer_code)
  } else {
    identical(RNGkind()[2:3], c("Inversion", "Rejection"))
  }
  if (!is_default) {
    return(refusal(
      "FUN draws random numbers, and devices know only R's default `normal.kind` and `sample.kind`",
      "call RNGkind(normal.kind = \"default\", sample.kind = \"default\") first"
    ))
  }
  if (isTRUE(results$draws_on_current)) return(current_state(results))
  if (is.list(seed)) return(matrix(unlist(seed, use.names = FALSE), 7L)[-1L, ])
  if (is.null(seed)) {
    results$generator <- save_generator()
    results$seed <- draw_seed()
  }
  item_streams(results$seed)(max(results$first_item, 1))[-1L]
}

# A worker is told that of the session which it works for.
generator_in_force <- function(own) {
  if (!is.null(own$generator)) own$generator else if (is.null(own$.seed)) RNGkind()[[1L]] else "L'Ecuyer-CMRG"
}

# The compiler asks for it while `code` runs. A probe is a job too, and runs while another is compiled.
with_generator_of <- function(own, code) {
  around <- state$asking
  on.exit(state$asking <- around)
  state$asking <- list(own = own, has_asked = FALSE)
  code
}

# The routine that does what set.seed() would, or NA.
seeded_generator <- function() {
  state$asking$has_asked <- TRUE
  generator <- generator_in_force(state$asking$own)
  switch(generator, `Mersenne-Twister` = "seed_twister", `L'Ecuyer-CMRG` = "seed_lecuyer", NA_character_)
}

# A twister's stream is this mark, a seed, the number of words used, whether its first words are given, and the high
# bits of that number.
twister_mark <- -1L

words_used <- function(words) {
  low <- if (is.na(words[[3L]])) 2^31 else words[[3L]] %% 2^32
  low + 2^32 * words[[5L]]
}

# For a job of one item that draws as plain R code would. A twister's words follow its stream.
current_state <- function(results) {
  if (is.null(globalenv()$.Random.seed)) set.seed(NULL)
  current <- results$first_generator <- globalenv()$.Random.seed
  results$seeds_itself <- TRUE
  # Engines keep a twister's words under its seed.
  state$twisters_given <- sum(state$twisters_given, 1L)
  switch(RNGkind()[[1L]],
    `L'Ecuyer-CMRG` = current[-1L],
    `Mersenne-Twister` = c(twister_mark, state$twisters_given, current[[2L]], 1L, 0L, 0L, current[-(1:2)]),
    refusal("devices know only R's default generator, and L'Ecuyer's", "call RNGkind(\"default\") first")
  )
}

# Leaves R's generator where the last item left its stream, if that was the session's own.
leave_generator <- function(words, results) {
  if (!isTRUE(results$seeds_itself)) return(invisible())
  results$has_drawn <- TRUE
  if (!identical(words[[1L]], twister_mark)) {
    if (RNGkind()[[1L]] == "L'Ecuyer-CMRG") set_generator(c(globalenv()$.Random.seed[[1L]], words))
    return(invisible())
  }
  if (words[[4L]] == 1L) set_generator(results$first_generator) else set.seed(words[[2L]])
  skipped <- words_used(words) - globalenv()$.Random.seed[[2L]]
  for (count in c(rep(1e6, skipped %/% 1e6), skipped %% 1e6)) stats::runif(count)
}

# Marks for the compiler, which knows them by name. The first needs `draws_on_current` among the results.
on_current_generator <- function(x) x
on_stream_of_item <- function(item) NULL
as_last_item <- function() NULL

give_back_unused_seed <- function(results) {
  if (!is.null(results$generator) && is.null(results$has_drawn)) restore_generator(results$generator)
}

# The first item's state. A seed carries it, where another package has chosen it.
first_state <- function(seed) {
  if (!is.null(attr(seed, "state"))) return(attr(seed, "state"))
  with_seed(seed, globalenv()$.Random.seed, kind = "L'Ecuyer-CMRG")
}

# A function that gives an item's `.Random.seed`.
item_streams <- function(seed) {
  if (is.list(seed)) return(function(item) seed[[item]])
  first <- first_state(seed)
  function(item) c(first[[1L]], .Call(C_item_state, first[-1L], item))
}
