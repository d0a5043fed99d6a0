# Code, and the code of functions. R takes apart and puts together what all items share.

# Code that holds a value of the item's own.
class_entry(.language, pure_methods, stand_in)

entry(c(as.name, as.symbol, as.expression, all.names, str2lang, str2expression, as.pairlist), pure)
entry(c(is.primitive, is.pairlist, is.expression), pure)

entry(is.symbol, pure, takes_any_class, probe(counts, is.symbol(x), is.symbol(quote(x))))
is.symbol <- function(x) typeof(x) == "symbol"

entry(is.name, pure, takes_any_class, probe(counts, is.name(x)))
is.name <- function(x) typeof(x) == "symbol"

entry(is.call, pure, takes_any_class, probe(counts, is.call(x), is.call(quote(x + 1))))
is.call <- function(x) typeof(x) == "language"

entry(is.language, pure, takes_any_class, probe(counts, is.language(x)))
is.language <- function(x) is.symbol(x) || is.call(x) || typeof(x) == "expression"

entry(is.object, pure, takes_any_class, probe(counts, is.object(x), is.object(sizes[x])))
is.object <- function(x) !is.null(attr(x, "class"))

# The only S4 objects of an item's own are instances, which have a method.
entry(isS4, pure, takes_any_class, probe(counts, isS4(x), isS4(sizes[x]), isS4(boxes[[x]])))
isS4 <- function(object) .is_shared(object) && isS4(object)

entry(is.recursive, pure, takes_any_class, probe(counts, is.recursive(x), is.recursive(list(x))))
is.recursive <- function(x) is.list(x) || is.function(x) || is.environment(x) || is.language(x) && !is.symbol(x)

entry(`oldClass<-`, pure, takes_any_class, example(`oldClass<-`(x, "a")), probe(counts, `oldClass<-`(x, "a")))
`oldClass<-` <- function(x, value) `attr<-`(x, "class", value)

entry(parse, options(keep.source),
  example(eval(parse(text = "y"), list(y = x))),
  probe(counts, eval(parse(text = "x + 1L")))
)
parse <- function(file = "", n = NULL, text = NULL, prompt = "?", keep.source = FALSE) {
  if (!missing(file) || !is.null(n) || is.null(text)) .unsupported("parse() takes only `text`")
  str2expression(if (is.character(text)) text else as.character(text))
}

entry(formals, example(names(formals(sd))), probe(counts, names(formals(function(a, b = 1) x))))
formals <- function(fun = .function_in(parent.frame())) {
  .of_function(".formals_of_function", if (is.character(fun)) match.fun(fun) else fun)
}

entry(body, example(length(body(function() x + 1))), probe(counts, length(body(function(a) a + x))))
body <- function(fun) .of_function(".body_of_function", if (is.character(fun)) match.fun(fun) else fun)

entry(`formals<-`, example(`formals<-`(function() a, value = list(a = 1))()),
  probe(counts, `formals<-`(function() a + x, value = list(a = 1))())
)
`formals<-` <- function(fun, value) .with_code(".with_formals", fun, value)

entry(`body<-`,
  example(`body<-`(function() 0, value = quote(x))()),
  probe(counts, `body<-`(function() 0, value = quote(x))())
)
`body<-` <- function(fun, value) .with_code(".with_body", fun, value)

entry(interactive, example(interactive()), probe(counts, interactive()))
interactive <- function() .is_interactive(.this_call())

entry(requireNamespace, reports, example(requireNamespace("stats")), probe(counts, requireNamespace("stats")))
requireNamespace <- function(package, ..., quietly = FALSE) {
  if (...length() > 0L || !.static(.has_namespace(package, .this_call()))) .left_to_r("a package is missing")
  TRUE
}

# The elements of a list that has a class, as lapply() takes them.
.elements_by_method <- function(x) .named(lapply(seq_len(length(x)), function(k) x[[k]]), names(x))

# Whether `.called_as()` can make this call.
.is_for_set_up <- function(call, ...) !is.null(call) && .is_shared(list(...))
