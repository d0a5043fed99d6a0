# To give a binary for the disk cache, PoCL compiles a kernel a second time. The tests of that cache turn it on.
withr::local_options(gpuapply.cache_dir = FALSE, .local_envir = teardown_env())

# R goes on warning of partial matches when one of these options is unset again, so each has a value to go back to.
options(warnPartialMatchArgs = FALSE, warnPartialMatchAttr = FALSE, warnPartialMatchDollar = FALSE)

# The engine of every call that names none. tools/check also runs tests with TEST_DEVICE=Portable, which is PoCL.
withr::local_options(gpuapply.device = Sys.getenv("TEST_DEVICE", "built-in"), .local_envir = teardown_env())

# Tests see a copy of the namespace, whose functions count as the package's own only once it has loaded them too.
invisible(mget(getNamespaceExports("gpuapply"), asNamespace("gpuapply")))
