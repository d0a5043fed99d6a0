# Functions that only R computes. A pure one may be called on values that are the same for all items.

entry(c(psigamma, kappa, rcond, pretty), pure)
entry(polyroot, pure, solver)
entry(zapsmall, pure, options(digits))
entry(as.complex, pure, internal_generic)

entry(c(gl, as.difftime, rev.default, all.vars), pure)
entry(expand.grid, pure, options(OutDec))
entry(c(asplit, slice.index), pure, example(f(m, 1)))

entry(c(casefold, charmatch, pmatch, make.names, make.unique), pure)
entry(c(abbreviate, basename, dirname, regexpr, shQuote, encodeString), pure)
entry(strtrim, pure, example(strtrim(s, 1)))

# The text of a condition may be made with these.
entry(conditionMessage, text_of_first)
entry(c(dQuote, sQuote), pure, text_of_first, options(useFancyQuotes))
entry(gettext, pure)
entry(c(deparse, deparse1), pure, text_of_first, reports)
entry(gettextf, pure, text_after_format, reports, example(gettextf("%d", n)))

entry(c(chkDots, plot, .Deprecated, .Defunct, .NotYetUsed, loadNamespace), reports)
