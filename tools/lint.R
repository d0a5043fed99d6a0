# Lints all of our R code. The corpus and the benchmark's jobs are users' code, in their own style.
files <- list.files(c("R", "inst", "tests", "tools"), "\\.R$", recursive = TRUE, full.names = TRUE)
lints <- unlist(lapply(files[!startsWith(files, "tests/corpus/")], lintr::lint), recursive = FALSE)
for (lint in lints) print(lint)
quit(status = as.integer(length(lints) > 0L))
