# Draws the README's chart from the table against CUDA in docs/performance.md.
#
#     Rscript bench/chart.R

docs <- file.path(dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))), "..", "docs")
page <- readLines(file.path(docs, "performance.md"))
header <- match(TRUE, startsWith(page, "| job | base R | CUDA call"))
rows <- page[seq(header + 2L, header + match("", page[-seq_len(header)]) - 1L)]
figures <- read.table(text = gsub(",", "", rows), sep = "|", strip.white = TRUE)[2:5]
names(figures) <- c("job", "base", "cuda", "ours")
figures <- figures[order(figures$base / figures$ours), ]

colours <- c("grey70", "#0b6bcb")
speed_ups <- rbind(figures$base / figures$cuda, figures$base / figures$ours)
png(file.path(docs, "performance.png"), width = 1400, height = 900, res = 160)
par(mar = c(4, 8, 2.5, 1), las = 1)
places <- barplot(
  speed_ups, beside = TRUE, horiz = TRUE, log = "x", xlim = c(10, 2e5), names.arg = figures$job, col = colours,
  border = NA, axes = FALSE, xlab = "Times faster than base R", main = "Whole calls on an H100, transfers included"
)
axis(1, 10^(1:5), format(10^(1:5), big.mark = ",", scientific = FALSE, trim = TRUE))
text(speed_ups, places, format(signif(speed_ups, 2), big.mark = ",", trim = TRUE), pos = 4, cex = 0.7)
legend("bottomright", c("gpuapply", "hand-written CUDA"), fill = rev(colours), border = NA, bty = "n")
invisible(dev.off())
