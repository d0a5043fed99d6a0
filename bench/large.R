# Checks inputs and results of more than 2^31 elements. It needs about 40 GB of the host's memory.
#
#     Rscript bench/large.R [ELEMENTS]

library(gpuapply)

elements <- as.numeric(c(commandArgs(TRUE), 2.2e9)[[1L]])
width <- 1000L
long <- as.integer(ceiling(elements / width))
failures <- 0

check <- function(what, is_right) {
  seconds <- system.time(verdict <- tryCatch(if (isTRUE(is_right)) "ok" else "WRONG", error = conditionMessage))
  cat(sprintf("%-52s %6.1f s  %s\n", what, seconds[["elapsed"]], verdict))
  failures <<- failures + (verdict != "ok")
  invisible(gc())
}

# Each element depends on its row and its column, so one that is read from a wrong place shows.
cell <- function(row, column) (row %% 101L + 7L * (column %% 89L) + row %/% 1000L + column %/% 1000L) %% 120L
weighed <- function(v) sum(v * seq_along(v))
spots <- unique(c(1:3, sample(long, 200), pmin(long, 2^31 %/% width + -2:2), long - 2:0))

cat(sprintf("%.0f elements on %s\n", as.double(long) * width, getCurDevice()$deviceName))

check("a result with a column for each item", {
  wide <- gpuSapply(seq_len(long), function(column) cell(seq_len(width), column))
  identical(wide[, spots], outer(seq_len(width), spots, function(row, column) cell(row, as.integer(column))))
})
check("its columns as input", identical(gpuApply(wide, 2, weighed)[spots], apply(wide[, spots], 2, weighed)))

tall <- wide
rm(wide)
dim(tall) <- c(long, width)
by_row <- apply(tall[spots, ], 1, weighed)
check("rows as input", identical(gpuApply(tall, 1, weighed)[spots], by_row))
check("rows by index", identical(gpuSapply(seq_len(long), function(i) weighed(tall[i, ]))[spots], by_row))
for (type in c("int", "char")) {
  check(paste("rows of a resident matrix of", type), {
    x <- gpuMatrix(tall, type)
    identical(gpuApply(x, 1, weighed)[spots], by_row) && identical(x[long, width], tall[long, width])
  })
  x <- NULL
}
check("a result that is kept", {
  kept <- gpuApply(tall, 1, rev, .keep = TRUE)
  identical(gpuApply(kept, 2, function(v) weighed(rev(v)))[spots], by_row)
})
kept <- NULL

# A device counts items, and the elements that one item can reach, in 32 bits.
is_right_or_refused <- function(is_right) {
  tryCatch(is_right, gpuapply_unsupported = function(refusal) grepl("a device takes at most", conditionMessage(refusal)))
}
last <- length(tall)
check("any element of a shared matrix, or a refusal", is_right_or_refused({
  identical(gpuSapply(c(1, last - 1, last), function(i) tall[i]), tall[c(1, last - 1, last)])
}))
check("an item for each element, or a refusal", is_right_or_refused({
  identical(gpuSapply(tall, function(v) v + 1L)[c(1, last)], tall[c(1, last)] + 1L)
}))
quit(status = as.integer(failures > 0))
