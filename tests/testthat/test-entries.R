# Each function has one entry, and what it says is true of the running R.

local_usual_seed()
entries <- all_entries()
index <- state$library
calls <- lapply(Filter(is_swept, entries), calls_of)

# The text of each call of these functions for which `holds(call, entry)` does not.
failing <- function(names, holds) {
  unlist(lapply(names, function(name) {
    vapply(Filter(function(call) !isTRUE(holds(call, entries[[name]])), calls[[name]]), deparse1, "")
  }))
}

those_that_say <- function(word) names(Filter(function(entry) says(entry, word), entries))

misreading <- function(functions = list(), classes = list()) checked(.Call(C_check_entries, functions, classes))

test_that("the compiler reads every entry, and rejects a word that it does not know", {
  expect_gt(length(entries), 700)
  expect_null(misreading(lapply(names(index$entries), library_facts), lapply(names(index$classes), class_traits)))
  facts <- library_facts("sd")
  expect_match(misreading(list(modifyList(facts, list(traits = c("pure", "continous"))))), "continous")
  expect_match(misreading(list(c(facts, option = "digits"))), "`option`")
  expect_match(misreading(classes = list("pure")), "`pure`")
})

test_that("the index finds the statements and the names that R's parser does", {
  statements <- unlist(lapply(library_files(), function(file) as.list(parse(file, keep.source = FALSE))))
  expect_identical(lapply(seq_along(index$starts), library_statement), statements)
  heads <- vapply(statements, head_of, "")
  expect_setequal(heads, c("<-", "entry", "class_entry"))
  named_by <- function(head) {
    names <- lapply(statements[heads == head], function(statement) all.vars(statement[[2L]]))
    structure(rep(which(heads == head), lengths(names)), names = unlist(names))
  }
  expect_identical(
    index[c("definitions", "entries", "classes")],
    list(definitions = named_by("<-"), entries = named_by("entry"), classes = named_by("class_entry"))
  )
})

test_that("a function has one entry, just above its one definition", {
  defined <- c(names(state$builtin_entries), names(index$definitions))
  for (names in list(defined, names(entries), names(index$classes))) expect_none(names[duplicated(names)])
  both <- intersect(names(index$entries), names(index$definitions))
  place <- stats::ave(index$entries[both], index$entries[both], FUN = seq_along)
  expect_none(both[index$definitions[both] != index$entries[both] + place])
  # A helper needs none, and the entry of a class serves for those of its methods that have no probes.
  is_method <- function(name) any(endsWith(name, paste0(".", names(index$classes))))
  expect_none(Filter(function(name) !startsWith(name, ".") && !is_method(name), setdiff(defined, names(entries))))
})

test_that("a function is in the package that its entry names", {
  packages <- union(library_packages(), "base")
  exports <- sapply(Filter(function(it) requireNamespace(it, quietly = TRUE), packages), getNamespaceExports)
  is_misplaced <- function(entry) {
    homes <- names(Filter(function(names) entry$name %in% names, exports))
    is_in_later_base <- entry$name %in% c("%||%", "@<-")
    length(homes) > 0L && !says(entry, "method") && !entry$facts$package %in% homes && !is_in_later_base
  }
  expect_none(names(Filter(is_misplaced, entries)))
})

# What R does in evaluating `code`.
effects_of <- function(code, variables = operands(1L)) {
  surroundings <- function() list(options(), as.list(globalenv()), Sys.getenv())
  force(variables)
  before <- surroundings()
  seed <- globalenv()$.Random.seed
  messages <- testthat::capture_messages(printed <- utils::capture.output(value <- eval(code, variables)))
  list(
    value = value, draws = !identical(globalenv()$.Random.seed, seed), prints = length(c(printed, messages)) > 0L,
    writes = !identical(surroundings(), before)
  )
}

test_that("a function draws, prints or writes just if its entry says so", {
  expect_gt(length(calls), 500)
  expect_none(failing(setdiff(names(calls), "max.col"), function(call, entry) {
    effects <- c("draws", "prints", "writes")
    identical(unlist(effects_of(call)[effects]), vapply(effects, function(it) any_says(call, it), NA))
  }))
  # It draws only to break ties.
  expect_true(effects_of(quote(max.col(m * 0)))$draws && says(entries$max.col, "draws"))
})

test_that("a pure function has no effect, and gives the same value each time", {
  pure <- intersect(those_that_say("pure"), names(calls))
  expect_none(Filter(function(name) any(c("draws", "prints", "writes") %in% entries[[name]]$facts$traits), pure))
  expect_none(failing(pure, function(call, entry) {
    variables <- list2env(operands(1L))
    identical(eval(call, variables), eval(call, variables), ignore.environment = TRUE)
  }))
})

test_that("a function that prints or writes is refused, with its hint", {
  local_interpreter()
  refusal <- function(name) {
    FUN <- eval(call("function", only_item, call(name, quote(i))), globalenv())
    conditionMessage(expect_error(gpuSapply(1:2, FUN), class = "gpuapply_unsupported"))
  }
  for (name in those_that_say("writes")) expect_match(refusal(name), "changes something outside FUN")
  for (name in those_that_say("prints")) if (!has_source(entries[[name]])) expect_match(refusal(name), "print them")
  for (entry in entries[those_that_say("hint")]) {
    expect_match(refusal(entry$name), substring(entry$facts$hint, 2L), fixed = TRUE)
  }
})

test_that("an elementwise function gives for two elements what it gives for each", {
  firsts <- lapply(1:2, function(i) lapply(operands(i)[c("x", "y", "m", "n", "p")], `[[`, 1L))
  elementwise <- those_that_say("elementwise")
  expect_gt(length(elementwise), 100)
  expect_none(setdiff(elementwise, names(calls)))
  expect_none(failing(elementwise, function(call, entry) {
    identical(eval(call, Map(c, firsts[[1L]], firsts[[2L]])), c(eval(call, firsts[[1L]]), eval(call, firsts[[2L]])))
  }))
})

test_that("every option that R's code reads in a call is in an entry", {
  # The first use of a function may load a package, which reads options of its own.
  for (call in unlist(calls)) effects_of(call)
  read <- new.env()
  home <- asNamespace("base")
  suppressMessages(trace("getOption", bquote(assign(x, TRUE, .(read))), print = FALSE, where = home))
  withr::defer(suppressMessages(untrace("getOption", where = home)))
  options_read <- function(call) {
    variables <- operands(1L)
    rm(list = names(read), envir = read)
    eval(call, variables)
    names(read)
  }
  expect_setequal(options_read(quote(lm(y ~ g))), entries$lm$facts$options)
  expect_none(failing(setdiff(names(calls), those_that_say("prints")), function(call, entry) {
    all(options_read(call) %in% unlist(lapply(entries_of(all.names(call)), function(it) it$facts$options)))
  }))
})

test_that("R dispatches from C on the generics that an entry names", {
  object <- structure(c(2, 1), class = "probe")
  is_dispatched <- function(name, generic) {
    method <- paste0(generic, ".probe")
    assign(method, function(...) stop("dispatched"), globalenv())
    on.exit(rm(list = method, envir = globalenv()))
    is_reached <- function(arguments) {
      identical(tryCatch(do.call(name, arguments), condition = conditionMessage), "dispatched")
    }
    any(vapply(list(list(object), list(object, 1L), list(object, "a"), list(object, "a", 1L)), is_reached, NA))
  }
  for (group in c("Math", "Summary", "Complex")) {
    for (name in those_that_say(paste0("in_", tolower(group)))) entries[[name]]$group <- group
  }
  grouped <- Filter(function(entry) !is.null(entry$group), entries)
  for (entry in grouped) {
    expect(is_dispatched(entry$name, entry$group), paste(entry$name, "is not in its group."))
  }
  is_generic <- function(name) any(vapply(c(name, generics_of(entries[[name]])), is_dispatched, NA, name = name))
  expect_none(Filter(Negate(is_generic), those_that_say("internal_generic")))
  claimed <- c(names(grouped), those_that_say("internal_generic"), those_that_say("dispatches_on"))
  expect_none(setdiff(intersect(.S3PrimitiveGenerics, names(entries)), claimed))
})

test_that("the help page lists each public function once", {
  verbs <- function(part) {
    if (identical(attr(part, "Rd_tag"), "\\verb")) unlist(part) else if (is.list(part)) unlist(lapply(part, verbs))
  }
  listed <- lapply(c(rd_on_any_values(), rd_on_shared_values()), function(rd) {
    verbs(tools::parse_Rd(withr::local_connection(textConnection(rd)), fragment = TRUE))
  })
  expect_true(all(c("{", "%*%", "...length", "sd", ".lm.fit", "is.matrix", "subRef") %in% listed[[1L]]))
  expect_true("pretty" %in% listed[[2L]])
  expect_none(intersect(c(".tabulate", ".bare", "cell", "diff.Date", "dput", ".Call"), unlist(listed)))
  expect_identical(anyDuplicated(unlist(listed)), 0L)
})
