# Naming a vector.

entry(setNames, pure, takes_text, patterned, takes_any_class, calls_same_generics, forces_first_late,
  example(setNames(x, letters[1:6])),
  probe(gappy, setNames(x, NULL))
)
setNames <- function(object = nm, nm) {
  names(object) <- nm
  object
}
