# Saving and setting R's own generator.

set_generator <- function(state) {
  workspace <- globalenv()
  workspace$.Random.seed <- state
}

# Before the first draw of a session there is no state, only the kinds.
save_generator <- function() {
  state <- globalenv()$.Random.seed
  if (is.null(state)) RNGkind() else state
}

restore_generator <- function(saved) {
  if (is.character(saved)) {
    suppressWarnings(RNGkind(saved[[1L]], saved[[2L]], saved[[3L]]))
    rm(".Random.seed", envir = globalenv())
  } else {
    set_generator(saved)
    # R also keeps the kinds outside `.Random.seed`, and this reads them back.
    RNGkind()
  }
}

# Evaluates `code`, and leaves R's generator as it was.
keeping_generator <- function(code) {
  generator <- save_generator()
  on.exit(restore_generator(generator))
  code
}

with_seed <- function(seed, code, kind = NULL) {
  keeping_generator({
    set.seed(seed, kind)
    code
  })
}

draw_seed <- function() {
  sample.int(.Machine$integer.max, 1L)
}

# What `draw_seed()` will give. Before the first draw of a session, that needs a state.
coming_seed <- function() {
  if (is.null(globalenv()$.Random.seed)) set.seed(NULL)
  keeping_generator(draw_seed())
}
