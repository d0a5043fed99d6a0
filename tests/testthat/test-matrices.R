local_quick_builds()

test_that("matrices are made from vectors as in R", {
  for (inputs in awkward_vectors) {
    expect_same_as_base(lapply(inputs, function(x) {
      list(
        matrix(x), matrix(c(x, x), ncol = 2), matrix(c(x, x), 2, byrow = TRUE), array(x, c(2, 1, 2)), t(x),
        as.matrix(x), diag(c(x, 1L, 2L)), outer(x, c(p = 1L, q = 2L)), outer(x, x, "-"), x %o% 1:2, toeplitz(x)
      )
    }))
  }
})

test_that("binding names, recycles and skips as R does", {
  for (inputs in awkward_vectors) {
    expect_same_as_base(lapply(inputs, function(x) {
      list(
        cbind(1, x), rbind(x, twice = 2L * x), cbind(NULL, x + 1L), rbind(x, x, deparse.level = 0),
        cbind(cbind(x, x), 0L), do.call(rbind, lapply(seq_along(x), function(i) c(at = i, value = x[[i]])))
      )
    }))
  }
  expect_same_as_base(lapply(2:3, function(n) cbind(seq_len(n), 1:4)))
  expect_same_as_base(lapply(2:3, function(n) cbind(diag(n), diag(2))), raises = TRUE)
})

test_that("shapes and margins keep dimnames", {
  for (inputs in awkward_matrices) {
    expect_same_as_base(lapply(inputs, function(m) {
      list(
        t(m), diag(m), `diag<-`(m, 0L), drop(m[1, , drop = FALSE]), drop(m[1, 1, drop = FALSE]), row(m), upper.tri(m),
        rownames(m), `colnames<-`(m, c("a", "b", "c")), `rownames<-`(m, NULL), NCOL(m), rbind(m, 1L), cbind(m, k = 1:4),
        diff(m), head(m, 2), tail(m, 2), aperm(array(m, c(2, 3, 2)), c(2, 3, 1)), kronecker(diag(2), m), embed(m, 2)
      )
    }))
    expect_same_as_base(lapply(inputs, function(m) {
      list(
        rowSums(m), colSums(m, na.rm = TRUE), rowMeans(m, na.rm = TRUE), colMeans(m),
        rowSums(array(m, c(2, 3, 2)), dims = 2),
        sweep(m, 2, m[1, ]), sweep(m, 1, 1:4, "/"), sweep(array(m, c(2, 3, 2)), c(1, 3), diag(2)), scale(m),
        scale(m, FALSE, 1:3), prop.table(m, 1)
      )
    }))
  }
})

test_that("a product takes its labels from shared operands", {
  age <- sin(1:30)
  expect_same_as_base(lapply(1:3, function(i) {
    design <- cbind(1, age, g = age^(i + 1))
    solve(t(design) %*% design) %*% t(design) %*% cos(age)
  }))
})

test_that("an array of one dimension is a vector to a product", {
  groups <- factor(c("a", "b", "b", "c"))
  m <- matrix(1:9, 3, dimnames = list(r = letters[1:3], c = LETTERS[1:3]))
  expect_same_as_base(lapply(1:3, function(k) array(1:3 * k) %*% 1:3))
  expect_same_as_base(lapply(1:3, function(k) {
    counts <- table(groups[-k])
    list(counts %*% m, m %*% counts, crossprod(counts), crossprod(m, counts))
  }))
  with_row <- function(k) table(groups[-k]) %*% matrix(1:2, 1)
  expect_identical(gpuLapply(1:3, with_row), lapply(1:3, with_row))
})
