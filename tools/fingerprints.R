# Records the running R and its packages as versions that the installed gpuapply was tested against, if every stand-in
# passes its probes. Run the tests on that R first, and then, from the package's folder:
#
#   Rscript tools/fingerprints.R

package <- asNamespace("gpuapply")
has_probes <- function(name) length(package$probes_of(package$entry_of(name))) > 0L
passes <- function(name) package$passes_probes(name, device = NULL)
failing <- Filter(Negate(passes), Filter(has_probes, package$stand_ins()))
if (length(failing) > 0L) stop("These differ from R's own: ", toString(failing))

fingerprints <- package$current_fingerprints()
for (file in names(fingerprints)) {
  lines <- paste(names(fingerprints[[file]]), fingerprints[[file]])
  writeLines(lines, file.path("inst", "originals", "fingerprints", file))
}
