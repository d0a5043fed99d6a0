# S4 classes. An instance of the item's own is the list of its slots, whose second class is its own.

class_entry(.S4, pure_methods, stand_in)

entry(is, takes_any_class, calls_same_generics, options(topLevelEnvironment),
  example(is(x, "error")),
  probe(counts, methods::is(try(if (x > 2L) stop("no"), silent = TRUE), "try-error"), methods::is(x, "numeric"))
)
is <- function(object, class2) {
  if (.static(class2 %in% c("try-error", "error", "warning", "condition"))) return(inherits(object, class2))
  classes <- class(object)
  if (!is.null(oldClass(object)) && length(classes) > 1L && class2 %in% classes) return(TRUE)
  .s4_extends(classes[[1L]], class2, .this_call())
}

is..S4 <- function(object, class2) .s4_extends(.instance_class(object), class2, .this_call())

isS4..S4 <- function(object) TRUE

.instance_class <- function(object) .held_attribute(object, "class")[[2L]]

.slot <- function(object, name) {
  if (!.stands_in(object) && .is_shared(object)) return(.shared_slot(object, name))
  if (!.stands_in(object) || !.static(name %in% names(.parts(object)))) .left_to_r("there is no such slot")
  .parts(object)[[name]]
}

entry(slot, takes_any_class, probe(counts, methods::slot(boxes[[x]], "side")))
slot <- function(object, name) .slot(object, name)

slot..S4 <- function(object, name) .slot(object, name)

.with_slot <- function(slots, name, value, definition) {
  if (!.static(name %in% names(slots)) || !is(value, .static(definition$classes[[name]]))) {
    .left_to_r("a value does not fit a slot")
  }
  slots[name] <- list(value)
  slots
}

.definition_of <- function(class) {
  definition <- .s4_class(class, .this_call())
  if (is.null(definition)) {
    .unsupported("a device makes no instance of a class with its own `initialize` or a data part")
  }
  definition
}

.instance <- function(slots, definition) .with_class(slots, c(".S4", .static(definition$name)))

entry(new, probe(counts, boxes[[x]]@side + methods::new("gpuapply_box", side = x + 0.5)@side))
new <- function(Class, ...) {
  definition <- .definition_of(Class)
  given <- list(...)
  if (length(names(given)) != length(given) || any(names(given) == "")) .lacks("new() from another instance")
  slots <- definition$slots
  for (name in names(given)) slots <- .with_slot(slots, .static(name), given[[name]], definition)
  object <- .instance(slots, definition)
  if (length(given) > 0L) validObject(object)
  object
}

entry(validObject, probe(counts, fails(methods::validObject(boxes[[x]]))))
validObject <- function(object) .lacks("validObject() of an instance that all items share")

validObject..S4 <- function(object) {
  for (check in .definition_of(.instance_class(object))$checks) {
    if (!isTRUE(check(object))) .left_to_r("an instance is not valid")
  }
  .unknown()
}

`@<-..S4` <- function(object, name, value) {
  definition <- .definition_of(.instance_class(object))
  .instance(.with_slot(.parts(object), name, value, definition), definition)
}

entry(`@<-`, probe(counts, (function(box) `@<-`(box, "side", 2)@side)(boxes[[x]])))
`@<-` <- function(object, name, value) {
  instance <- if (.is_shared(object)) .as_instance(object)
  if (is.null(instance)) .lacks("changing a slot of this object")
  `@<-..S4`(instance, name, value)
}

.returned_S4 <- function(object) do.call(.quiet_step, c(list("new_instance", .instance_class(object)), .parts(object)))
