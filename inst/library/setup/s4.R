# S4 generics, methods and classes. A function takes the `job` so as to be asked again in every call.

.is_r_own <- function(f) {
  is.primitive(f) || environmentName(topenv(environment(f))) %in% c("base", "stats", "utils", "splines", "grDevices")
}

# A function with no class. For a generic that is the function it was made of, unless it has methods for values that
# are not S4 objects.
.plain_function <- function(f, job) {
  is_for_s4 <- function(class) {
    definition <- methods::getClassDef(class)
    !is.null(definition) && definition@package != "methods" && !methods::isClassUnion(definition) &&
      !methods::extends(definition, "oldClass")
  }
  is_harmless <- function(method) .is_r_own(method) || any(vapply(method@defined, is_for_s4, NA))
  original <- if (inherits(f, "standardGeneric") && !is.null(f@default)) .own_function(c(f@generic))
  is_original <- !is.null(original) && all(vapply(as.list(environment(f)$.MTable), is_harmless, NA))
  if (is_original) return(original)
  if (inherits(f, "derivedDefaultMethod") && .is_r_own(f) && is.function(.own_function(c(f@generic)))) {
    return(.own_function(c(f@generic)))
  }
  as.function(c(formals(f), list(body(f))), environment(f))
}

# `f` is a generic, what `.plain_function()` made of one, or one of R's primitives.
.generic_behind <- function(f, name) {
  if (is.primitive(f)) return(methods::getGeneric(name))
  if (is.environment(environment(f)$.MTable)) methods::getGeneric(environment(f)$.Generic)
}

.s4_signature <- function(f, name, job) {
  generic <- .generic_behind(f, name)
  generic@signature[seq_len(environment(generic)$.SigLength)]
}

# The method for arguments of these classes, `after` so many others; or NULL.
.s4_method <- function(f, name, after, job, ...) {
  generic <- .generic_behind(f, name)
  if (is.null(generic)) return(NULL)
  if (name == "isSingular" && identical(..1, "merMod")) return(.is_singular_by_slot)
  defined <- function(classes) c(Filter(function(class) !is.null(methods::getClassDef(class)), classes), classes)[[1L]]
  classes <- c(vapply(list(...), defined, ""), rep("missing", length(generic@signature)))
  classes <- classes[seq_along(.s4_signature(f, name, job))]
  method <- suppressMessages(methods::selectMethod(generic, classes, optional = TRUE))
  for (k in seq_len(after)) method <- methods::addNextMethod(method, name, envir = environment(generic))@nextMethod
  if (isS4(method)) .plain_function(method, job) else method
}

.shared_slot <- function(object, name) methods::slot(object, name)

# What the library has for an instance. Its slots are those that the class's own has.
.as_instance <- function(object) {
  slots <- sapply(methods::slotNames(object), function(name) methods::slot(object, name), simplify = FALSE)
  if (typeof(object) == "S4") structure(slots, class = c(".S4", class(object)))
}

# What `new()` starts from, with the class of each slot and the checks of validity; or NULL if it does more.
.s4_class <- function(class, call) {
  definition <- methods::getClass(class, where = globalenv())
  maker <- methods::selectMethod("initialize", definition@className)
  if (definition@virtual || maker@defined[[1L]] != "ANY" || typeof(definition@prototype) != "S4") return(NULL)
  lineage <- rev(methods::extends(definition@className))
  checks <- Filter(Negate(is.null), lapply(lineage, function(class) methods::getClassDef(class)@validity))
  slots <- sapply(names(definition@slots), function(name) methods::slot(definition@prototype, name), simplify = FALSE)
  list(name = c(definition@className), slots = slots, classes = lapply(definition@slots, c), checks = checks)
}

.s4_extends <- function(class, other, call) methods::extends(class, other)
