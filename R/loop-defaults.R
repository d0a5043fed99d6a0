# R evaluates an argument's default when it is first read, and a job does so before the loop. That differs for one that
# has not been read yet, and is made of a variable that the loop changes first.

# Those of the variables `names` that are such arguments. They are left unread.
late_defaults <- function(names, loop, assigned) {
  codes <- codes_of_arguments(names, loop$env)
  if (length(codes) == 0L) return(NULL)
  Filter(x = names(codes), function(name) {
    inputs <- setdiff(intersect(inputs_of_default(name, loop$env), assigned), name)
    if (length(inputs) == 0L) return(FALSE)
    is_safe <- !names(loop$variables) %in% inputs && isTRUE(is_read_first(loop$body, name, inputs))
    if (is_safe || !would_read(name, inputs, loop$env)) return(FALSE)
    eval(call("delayedAssign", name, codes[[name]], loop$env, loop$env))
    TRUE
  })
}

codes_of_arguments <- function(names, env) {
  names <- unique(names[names %in% names(env) & names != "..."])
  codes <- arguments_of(eval(call("substitute", block(lapply(names, as.name)), env), baseenv()))
  `names<-`(codes, names)[vapply(codes, is.language, NA)]
}

inputs_of_default <- function(names, env) {
  more <- union(names, unlist(lapply(codes_of_arguments(names, env), all.names)))
  if (length(more) > length(names)) inputs_of_default(more, env) else names
}

# TRUE if `code` surely reads `name` before it sets any of `inputs`, FALSE if it may set one first, and else NA.
is_read_first <- function(code, name, inputs) {
  if (!is.call(code)) return(if (identical(code, as.name(name))) TRUE else NA)
  parts <- arguments_of(code)
  sure <- switch(
    head_of(code),
    `if` = , `while` = , `&&` = , `||` = , switch = , ifelse = , `$` = parts[1L], `for` = parts[2L], `function` = NULL,
    `<-` = , `=` = if (is.null(set_by(code))) rev(parts) else parts[2L],
    parts
  )
  for (k in seq_along(sure)) {
    answer <- is_read_first(sure[[k]], name, inputs)
    if (!is.na(answer)) return(answer)
    if (has_jump(sure[[k]])) break
  }
  if (any(roots_of(assignments_in(code)) %in% inputs) || has_jump(code)) FALSE else NA
}

would_read <- function(name, inputs, env) {
  !is.null(with_tripwires(list(env = env, changed = inputs), {
    values_in(name, env)
    NULL
  }))
}

refuse_late_default <- function(loop, name) {
  reason <- sprintf("the default of `%s` has not been evaluated yet, and reads a variable that the loop changes", name)
  refuse_loop(loop, reason, sprintf("call `force(%s)` before the loop, or compute it within the loop", name))
}
