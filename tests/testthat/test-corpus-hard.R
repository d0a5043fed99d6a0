test_corpus("hard")
