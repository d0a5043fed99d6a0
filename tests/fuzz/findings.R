# Cases that once differed from base R. The tests run them through the interpreter.

empty <- numeric(0)
pair <- c(a = 1.5, b = 2)
frame <- data.frame(a = 1:2, b = 3:4)

# What an empty vector keeps
same_as_base(lapply(1:2, function(i) median(pair[pair > i])))
same_as_base(lapply(list(empty, 1), function(x) list(rep(cbind(x), each = 3L), rep_len(cbind(x), 0))))

# Set-up that reads the names of its arguments
same_as_base(lapply(1:2, function(i) list(cbind(pair, 1, deparse.level = 0), cbind(pair, 1), i)))
same_as_base(lapply(1:2, function(i) list(cbind(frame, pair), data.frame(frame, z = 1), table(frame), i)))

# Names
same_as_base(lapply(1:2, function(x) diag(setNames(rbind(x), "n"))))
same_as_base(lapply(1:2, function(i) `[<-`(structure(pair, unit = "m"), c("z", "a", "z"), i + 1:3)))

# A sort that a pass moves ahead of the check for NA
same_as_base(lapply(1:2, function(i) rank(c(3, i)[1:20 %% 3L + 1L], ties.method = "min", na.last = "keep")))
