# Waiting times at a counter with several servers.
simulate <- function(servers, load, customers = 150) {
  arrival <- cumsum(rexp(customers, load * servers))
  free_at <- numeric(servers)
  wait <- vapply(arrival, function(t) {
    s <- which.min(free_at)
    start <- max(t, free_at[s])
    free_at[s] <<- start + rexp(1)
    start - t
  }, numeric(1))
  summary(wait[-(1:20)])[c("Median", "Mean", "Max.")]
}

grid <- expand.grid(servers = 1:4, load = c(0.5, 0.7, 0.9))
same_as_base("queues", mapply(simulate, grid$servers, grid$load), random = TRUE)
