test_corpus("basic")
