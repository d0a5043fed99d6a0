# To give a binary for the disk cache, PoCL compiles a kernel a second time. The tests of that cache turn it on.
withr::local_options(gpuapply.cache_dir = FALSE, .local_envir = teardown_env())
