# Strings that an item builds, times, and sparse matrices.

local_usual_seed()

reads <- c("ACGTTGCAAGGCTTAACCGGATATCGCGA", "GATTACAGATTACACCGTAGGCTA", "TTAGGC")
sentences <- c("the cat sat on the mat and the dog sat too", "a rose is a rose is a rose", "caf\u00e9 au lait ")

test_that("parts of strings are taken at places that differ by item", {
  local_interpreter()
  expect_each_as_base(
    list(reads),
    substring(x, 1:(nchar(x) - 2), 3:nchar(x)), substr(x, nchar(x) %/% 2, 99), substr(x, -1, nchar(x) - 30),
    table(substring(x, 1:5, 2:(nchar(x) %% 2 + 6))[1:5]), `substr<-`(x, 2, nchar(x) - 3, "xyz"), utf8ToInt(x),
    intToUtf8(rev(utf8ToInt(x))), c(AC = 1, GA = 2)[substr(x, nchar(x) %% 1 + 1, 2)]
  )
})

test_that("a built string that turns out to be the same for all items is still a string", {
  local_interpreter()
  wide <- matrix(1L, 3, 70)
  cut_to <- function(row, flag) substr("gattacagattaca", 1, length(row) + isTRUE(flag > 1))
  expect_each_as_base(
    list(1:3), cut_to(wide[x, ], x) == "at", nchar(cut_to(wide[x, ], x)), toupper(cut_to(wide[x, ], x))
  )
})

test_that("built strings are compared, searched, counted and returned", {
  local_interpreter()
  turned <- function(x) paste(rev(strsplit(x, "")[[1]]), collapse = "")
  windows <- function(x) substring(paste0(x, x, "ACGTACGTAC"), 1:12, 8:19)
  expect_each_as_base(
    list(reads),
    chartr("ACGT", "TGCA", turned(x)), turned(turned(x)) == x, tolower(turned(x)), nchar(windows(x)),
    windows(x) %in% c("GATTACAG", "ACGTTGCA"), match("TTAGGCTT", windows(x)), unique(windows(x)), sort(windows(x)),
    c(table(windows(x))), grepl("TTA", turned(x)), startsWith(turned(x), "AGC"), endsWith(windows(x), "A"),
    gsub("TT", "-", turned(x)), sub("A", "", turned(x), fixed = TRUE), strsplit(turned(x), "G"),
    identical(turned(x), "CGGATT"), rev(windows(x))[2:3], duplicated(windows(x))
  )
  expect_each_as_base(
    list(sentences),
    turned(x), paste(rev(strsplit(x, " ")[[1]]), nchar(x), NA, sep = "_", collapse = "+"), toupper(turned(x))
  )
  expect_same_as_base(replicate(3, paste(sample(c("A", "C", "G", "T"), 40, TRUE), collapse = "")), random = TRUE)
  matches <- function(x) grepl("A+C", turned(x))
  expect_identical(gpuSapply(reads, matches), sapply(reads, matches))
})

test_that("whole numbers are spelled as R does", {
  local_interpreter()
  numbers <- list(c(0, 7, 1e5, 100001), c(123456789012345, 12e5, 12e6, 1e14), c(100000L, 2147483647L, 10000L))
  expect_each_as_base(list(numbers), as.character(x), nchar(as.character(x)), strsplit(as.character(x), ""))
})

test_that("times have their fields and their texts, in any zone", {
  local_interpreter()
  fields <- function(x) unclass(as.POSIXlt(x))[c("sec", "min", "hour", "mday", "mon", "year", "wday", "yday", "isdst")]
  for (zone in c("UTC", "America/New_York", "Australia/Lord_Howe")) {
    start <- as.POSIXct("2019-12-29 22:10:05", tz = zone)
    expect_each_as_base(
      list(list(c(0, 5.3e6, NA), c(6.1e6 + 0.5, 2.7e7, 5e8))),
      fields(start + x), as.Date(start + x), as.Date(start + x, tz = zone), format(start + x, "%H"),
      format(start + x, "%Y-%m"), sort(start + x, decreasing = TRUE), findInterval(start + x, start + c(1, 1e7)),
      order(start + x), as.numeric(difftime(start + x, start, units = "hours")), max(start + x, na.rm = TRUE),
      mean(start + x[1:2]), diff(start + x[1:2]), as.POSIXct(trunc(start + x[1] * 2, "days")), weekdays(start + x)
    )
  }
  expect_same_as_base(lapply(c(-400000, -1, 59, 11016), function(day) fields(.Date(day))))
})

test_that("parts of a sparse matrix are picked by item", {
  skip_if_not_installed("Matrix")
  local_interpreter()
  counts <- Matrix::sparseMatrix(c(1, 3, 3, 4), c(2, 2, 5, 1), x = c(0.5, 2, 7, -1), dims = 4:5)
  named <- `dimnames<-`(counts, list(letters[1:4], LETTERS[1:5]))
  for (m in list(counts, named)) {
    expect_each_as_base(
      list(1:3), m[x, ], m[, x], m[x, 2], as.matrix(m[c(x, 4), ]), as.matrix(m[-x, 2:3]), sum(m[x, , drop = FALSE]),
      dim(m[, 1:(x + 1)]), m[c(x, 4), ][1, ]
    )
  }
  expect_same_as_base(sapply(4:5, function(i) counts[i, ]), raises = TRUE)
})

test_that("a string that is not valid in its encoding keeps its bytes, and equals no other", {
  invalid <- rawToChar(as.raw(c(0x61, 0xff)))
  strings <- c(invalid, "a<ff>", "b", "\u00e9")
  got <- gpuSapply(strings, function(s) s, USE.NAMES = FALSE)
  expect_identical(lapply(got, charToRaw), lapply(strings, charToRaw))
  expect_identical(gpuSapply(strings, function(s) s == "a<ff>", USE.NAMES = FALSE), c(FALSE, TRUE, FALSE, FALSE))
})

test_that("gregexpr() finds matches in an item's strings, given or built", {
  texts <- c(a = "banana", b = "b", c = "", d = NA, e = "\u00e9 an")
  expect_same_as_base(lapply(texts, function(s) gregexpr("a.", s)))
  expect_same_as_base(sapply(texts[1:3], function(s) lengths(regmatches(s, gregexpr("an", s, fixed = TRUE)))))
  expect_same_as_base(lapply(0:3, function(n) gregexpr("aa", strrep("a", n + 1L))))
})

test_that("grep() gives places or strings, and nchar() keeps only a layout", {
  strings <- list(
    list(c("ab", NA, "b", "ab"), "ca"), list(c(u = "ab", v = "B"), c(w = "x")), list(character(), ""),
    list(structure("ab", note = 1), structure(matrix("a", 2L, 2L, dimnames = list(1:2, NULL)), note = 2))
  )
  expect_each_as_base(
    strings,
    grep("^a", x), grep("b", x, ignore.case = TRUE, value = TRUE), grep("a", x, fixed = TRUE, invert = TRUE),
    grep("a", x, value = TRUE, invert = TRUE), nchar(x)
  )
})

test_that("strings that are built one by one are still strings once they are joined", {
  words_of <- function(x) sapply(seq_len(length(x) - 6L), function(k) paste(x[k + 0:6], collapse = ""))
  known <- c("acgtacg", "ttttttt", "none")
  sequences <- list(strsplit(c("acgtacgtacgtt", "gattaca", "tttttttt"), ""))
  expect_each_as_base(
    sequences,
    words_of(x), nchar(words_of(x)), unique(words_of(x)), grep("ta", words_of(x), value = TRUE),
    table(factor(words_of(x), known)), factor(words_of(x), factor(known))
  )
  expect_each_as_base(
    sequences,
    setNames(words_of(x), words_of(x)), data.frame(word = words_of(x), n = 1L), c(words_of(x), length(x) / 3),
    c(first = words_of(x), last = "z"), unlist(list(strrep(x[[1L]], 20L), strrep("xyz", length(x)), "u")),
    .case = corpus_case(r_steps = TRUE)
  )
  expect_same_as_base(lapply(0:2, function(n) unlist(lapply(seq_len(n), strrep, x = "abcdefgh"))), r_steps = TRUE)
  expect_same_as_base(raises = TRUE, lapply(7:8, function(n) factor(strrep("acgt", n), c("a", "a"))))
})
