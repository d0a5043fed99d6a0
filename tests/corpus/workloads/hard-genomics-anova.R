# Three tests of each gene across tissues.
tissue <- gl(3, 6, labels = c("liver", "brain", "gut"))
expr <- matrix(rnorm(40 * 18, 8), 40, dimnames = list(paste0("g", 1:40), NULL))

tests <- function(y) {
  c(anova = anova(lm(y ~ tissue))[["Pr(>F)"]][1], kruskal = kruskal.test(y ~ tissue)$p.value,
    welch = oneway.test(y ~ tissue)$p.value)
}

same_as_base("tissue tests", apply(expr, 1, tests))
