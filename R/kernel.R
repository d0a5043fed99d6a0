# Users' own OpenCL kernels.

.kernel <- function(src, kernel, parms, .device = "auto", .globalThreadNum = length(parms[[1L]]),
                    .options = kernel.getOption()) {
  written <- substitute(parms)
  check_kernel_call(kernel, parms)
  if (length(parms) == 0L && missing(.globalThreadNum)) stop_argument("With no `parms`, give `.globalThreadNum`.")
  option <- kernel_option(.options)
  group_size <- chosen_group_size(.globalThreadNum, option$localThreadNum)
  device <- kernel_device(parms, written, .device, sys.call())
  matrices <- lapply(parms, function(x) if (is_resident(x)) x else gpuMatrix(x, device = device))
  macros <- c(
    if (isTRUE(option$autoType)) type_macros(matrices),
    if (isTRUE(option$localThreadNumMacro)) sprintf("#define cl_local_thread_num %.0f", group_size)
  )
  code <- kernel_source(src)
  if (isTRUE(.options$verbose)) {
    text <- "Running `%s` on device %.0f, with %.0f threads in groups of %.0f."
    notify("gpuapply_kernel", sprintf(text, kernel, device, .globalThreadNum, group_size), sys.call())
  }
  if (.globalThreadNum == 0) return(invisible())
  preamble <- unlist(strsplit(c(extension_pragmas, macros), "\n", fixed = TRUE))
  launch <- list(
    source = paste(c(preamble, code), collapse = "\n"), flags = option$flag, name = kernel,
    threads = .globalThreadNum, group_size = group_size
  )
  fault <- .Call(C_run_kernel, launch, unname(matrices), one_device(device))
  if (identical(fault$kind, "build")) stop_build(fault, code, length(preamble), length(parms), sys.call())
  invisible(checked(fault, sys.call()))
}

kernel.getOption <- function() {
  list(
    verbose = FALSE,
    kernelMsg = list(),
    kernelOption = list(localThreadNum = "auto", localThreadNumMacro = FALSE, flag = "", autoType = TRUE)
  )
}

check_kernel_call <- function(kernel, parms) {
  if (!is_text(kernel) || length(kernel) != 1L) stop_argument("`kernel` must be the name of a kernel.")
  if (!is.list(parms) || !all(vapply(parms, function(x) holds_numbers(x) || is.data.frame(x), NA))) {
    stop_argument("`parms` must be a list of gpuMatrix objects and vectors of numbers.")
  }
}

kernel_option <- function(options) {
  if (!is.list(options)) stop_argument("`.options` must be a list like that of kernel.getOption().")
  option <- utils::modifyList(kernel.getOption()$kernelOption, as.list(options$kernelOption))
  if (!is.character(option$flag)) stop_argument("The option `flag` must be text.")
  option$flag <- paste(option$flag, collapse = " ")
  option
}

# The range is never padded, since a kernel need not check its index.
chosen_group_size <- function(threads, wanted) {
  if (!is_count(threads, 0)) stop_argument("`.globalThreadNum` must be one whole number, of 0 or more.")
  if (identical(wanted, "auto")) return(max(which(threads %% seq_len(magic_options$default.thread.num) == 0)))
  if (!is_count(wanted, 1) || threads %% wanted != 0) {
    stop_argument("The option `localThreadNum` must be \"auto\", or a number that divides `.globalThreadNum`.")
  }
  wanted
}

# `written` is the user's expression for `parms`.
kernel_device <- function(parms, written, device, call) {
  devices <- lapply(parms, function(x) if (is_resident(x)) device_of(x))
  is_placed <- lengths(devices) > 0L
  follows_data <- is_any_device(device) && any(is_placed)
  wanted <- if (!follows_data) checked(.Call(C_chosen_devices, one_device(device)), call)[[1L]]
  all_devices <- unique(c(wanted, unlist(devices)))
  if (length(all_devices) > 1L) {
    is_spelled_out <- length(written) == length(parms) + 1L && identical(written[[1L]], quote(list))
    labels <- if (is_spelled_out) vapply(written[-1L], deparse1, "") else sprintf("parms[[%d]]", seq_along(parms))
    stop_refused(misplacement(labels[is_placed], unlist(devices), wanted), call)
  }
  all_devices
}

# As lines. Code has a brace, and the name of a file hardly ever does.
kernel_source <- function(src) {
  if (!is_text(src)) stop_argument("`src` must be OpenCL code, or the path of a file that holds it.")
  if (length(src) > 1L || grepl("[{\n]", src, useBytes = TRUE)) {
    return(strsplit(paste(src, collapse = "\n"), "\r?\n", useBytes = TRUE)[[1L]])
  }
  if (!utils::file_test("-f", src)) stop_argument(paste0("`src` is neither OpenCL code nor a file: ", src))
  sub("^\\xef\\xbb\\xbf", "", readLines(src, warn = FALSE), perl = TRUE, useBytes = TRUE)
}

extension_pragmas <- sprintf(
  "#ifdef %1$s\n#pragma OPENCL EXTENSION %1$s : enable\n#endif", c("cl_khr_fp16", "cl_khr_fp64")
)

# For each argument by its position, and by its name if OpenCL C can spell that.
type_macros <- function(matrices) {
  types <- sub("bool", "char", vapply(matrices, type_of, ""), fixed = TRUE)
  is_named <- grepl("^[A-Za-z][A-Za-z0-9_]*$", names(matrices), perl = TRUE) & !duplicated(names(matrices))
  sprintf(
    "#define auto%1$s %2$s\n#define gAuto%1$s global %2$s\n#define lAuto%1$s local %2$s\n#define auto%1$s_v4 %2$s4",
    c(seq_along(types), names(matrices)[is_named]), c(types, types[is_named])
  )
}

stop_build <- function(fault, code, preamble_lines, arguments, call) {
  problems <- as_table(fault$problems, line = 0, message = "")
  # With too few arguments, it is the macros of their types that the driver misses.
  macros <- unlist(regmatches(problems$message, gregexpr("\\b(auto|[gl]Auto)[0-9]+", problems$message)))
  wanted <- max(as.double(gsub("[^0-9]", "", macros)), 0)
  if (wanted > arguments) {
    stop_argument(sprintf("The kernel uses the type of argument %.0f, but `parms` has %d.", wanted, arguments))
  }
  # NVIDIA's driver ignores `#line`.
  problems$line <- problems$line - preamble_lines
  described <- sprintf("* Line %.0f: %s", problems$line, problems$message)
  quoted <- ifelse(problems$line %in% seq_along(code), paste0("\n    ", trimws(code[pmax(problems$line, 1)])), "")
  lines <- if (length(described) > 0L) paste0(described, quoted) else fault$log
  stop_gpuapply("gpuapply_build_error", c("The driver could not build the kernel.", lines), call, log = fault$log)
}
