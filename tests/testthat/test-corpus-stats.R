test_corpus("stats")
