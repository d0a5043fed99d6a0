local_usual_seed()
skip_if_not_installed("dplyr")
skip_if_not_installed("purrr")
suppressPackageStartupMessages(withr::local_package("dplyr"))

mixed_tibble <- tibble::as_tibble(mixed_frame)
drawn <- function() resampled(from = mixed_tibble)

test_that("verbs give dplyr's frames, groups and messages", {
  expect_draws_as_base(2:3,
    drawn() %>% filter(y > 1, z < 6) %>% mutate(a = z * x, b = a + y, z = NULL) %>% arrange(desc(g), b),
    drawn() %>% group_by(g, h) %>% summarise(m = max(z), n = n(), q = quantile(z, 0.3)),
    drawn() %>% group_by(k) %>% mutate(u = runif(1), i = row_number(), p = lag(y)) %>% ungroup(),
    mixed_tibble %>% group_by(h) %>% slice_sample(prop = 1, replace = TRUE) %>% summarise(across(y:z, ~ sum(.x))),
    drawn() %>% select(w = z, where(is.factor)) %>% inner_join(tibble(h = c("x", "y"), v = c(0.5, x))),
    drawn() %>% count(b = case_when(z < 2 ~ "low", z < 5 ~ "mid", TRUE ~ "high"), sort = TRUE)
  )
})

test_that("the pipe evaluates its left side when that is first read", {
  expect_draws_as_base(2:3, runif(x) %>% c(runif(1), .) %>% rev, stop("no") %>% tryCatch(error = function(e) x))
})

test_that("code is put in by {{ and !!", {
  total <- function(d, column, least) d %>% filter(!!sym("k") > !!least) %>% summarise(s = sum({{ column }}))
  expect_draws_as_base(2:3, total(drawn(), z, 3))
})

test_that("purrr's maps take lambdas, and bind what they give", {
  expect_draws_as_base(2:3,
    purrr::map_dbl(c(a = 1, b = 2), ~ sum(purrr::map2_dbl(1:3, .x, ~ .x / .y * x))),
    purrr::map_dfr(1:20, ~ tibble(i = .x, v = rnorm(x)), .id = "source"),
    purrr::reduce(purrr::keep(list(1, x, 5), ~ .x > 2), rbind)
  )
  expect_same_as_base(lapply(2:3, function(x) purrr::map_int(x, ~ .x / 2)), raises = TRUE)
})

test_that("a column hides a loop's variable of its name", {
  d <- data.frame(x = c(3, 1, 2, 5), k = 1:4)
  x <- c(1, 2, 3)
  expect_loop(for (i in 1:3) x[i] <- summarise(d, n = length(x))$n * i, 1)
  expect_loop(for (i in 1:3) x[i] <- x[i] + nrow(filter(d, k > x[i])), 1)
  expect_loop(for (i in 1:3) x[i] <- tibble(x = 1:5 * i, n = length(x))$n[1], 1)
  expect_loop(for (i in 1:3) x[i] <- x[i] + base::with(d, x[i]), 1)
  summary_of <- function(d, value) with(d, sum(x)) + value
  expect_loop(for (i in 1:3) x[i] <- summary_of(d, length(x)) * i, 1)
  parts <- as.list(1:9)
  expect_loop(for (i in 1:3) x[i] <- sum(mutate(d, parts = k * 10, m = parts[[i]])$m), 3)
  grid <- data.frame(least = 1:3, n = 0L)
  expect_loop(for (i in 1:3) grid$n[i] <- nrow(filter(d, k > grid$least[i])), 3)
})

test_that("what is not followed is refused by name", {
  expect_refused(gpuLapply(1:2, function(i) mutate(mixed_tibble[-i, ], a = 1, .keep = "none")), "`.keep`")
  passed_on <- function(d, ...) summarise(d, ...)
  expect_refused(gpuLapply(1:2, function(i) passed_on(mixed_tibble[-i, ], m = sum(z) * i)), "through `...`")
})
