# Results with fields, which are computed only if FUN reads or returns them.

# A flag that is a constant where all items share it, so that only one branch is compiled.
.decided <- function(flag) if (.is_shared(flag)) .static(flag) else flag

# As `.usually()`, but FALSE for all items once one has shown otherwise, so that a value has one form.
.always <- function(condition) {
  holds <- .usually(condition)
  .is_shared(holds) && holds
}

# A field that the device cannot make. Reading it, or returning the list that holds it, refuses the call.
.refused_field <- function(name) {
  way <- "take just the fields that you need, such as the coefficients, and do not keep the whole result"
  .later(function() .unsupported(.static(paste0("the field `", name, "` cannot be made on the device; ", way))))
}

.refused_fields <- function(names) .with_names(lapply(names, .refused_field), names)

# Lists whose names are constants stay apart where branches meet, each with its own fields.
.record <- function(fields) .with_names(fields, .static(names(fields)))

# The result, which has the field `name` only if `present`. Items may differ in that.
.with_field_if <- function(present, result, name) {
  fields <- unclass(result)
  kept <- if (.decided(present)) .record(fields) else .record(`[[<-`(fields, name, NULL))
  attr(kept, "gpuapply.plain") <- attr(result, "gpuapply.plain")
  .with_class(kept, oldClass(result))
}

.with_class <- function(fields, class) {
  class(fields) <- class
  fields
}

.with_names <- function(x, names) {
  names(x) <- names
  x
}

# What deparse() makes of the arguments whose `.code_of()` is `codes`.
.text_of <- function(codes, sep = " and ") {
  for (code in codes) if (is.null(code)) .unsupported("the text of an argument is not known here")
  text <- .static(.deparsed(codes, sep))
  if (is.na(text)) .unsupported("the text of an argument is too long")
  text
}

.later_text <- function(codes, sep = " and ") .later(function() .text_of(codes, sep))

.lost <- function() .unsupported("this part of a value cannot be kept from one pass of a loop to the next")

.held_names <- function(x) .held_attribute(x, "names")

.axis_labels <- function(x, axis) .held_element(.held_attribute(x, "dimnames"), axis)

.any_given <- function(values) {
  found <- FALSE
  for (k in seq_along(values)) found <- found || !is.null(.held_element(values, k))
  found
}
