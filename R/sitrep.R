# Answers "why is it not using my GPU?".

gpuSitrep <- function() {
  listing <- list_devices(sys.call())
  report <- list(
    loader = listing$has_loader,
    platforms = as_table(listing$platforms, name = "", fault = NA_character_),
    devices = gpuDevices(),
    cache = list(folder = cache_place()$folder, files = gpuCache())
  )
  report <- c(report, trial_run(report$devices))
  report$why <- why_chosen(report$chosen, report$devices)
  report$cures <- cures(report, gpu_signs())
  structure(report, class = "gpuapply_sitrep")
}

# The `chosen` device for long calls, and its `failure` on a tiny one or NULL. The user's last run stays the last.
trial_run <- function(devices) {
  gpu <- devices$index[devices$default & devices$type == "gpu"]
  device <- getOption("gpuapply.device", if (length(gpu) > 0L) gpu)
  last_run <- state$last_run
  on.exit(state$last_run <- last_run)
  state$has_looked_for_gpu <- TRUE
  tryCatch({
    x <- c(0.1, 2, 1e300)
    is_right <- identical(gpuSapply(x, function(x) x / 3 + 1, .device = device, .fallback = FALSE), x / 3 + 1)
    list(chosen = gpuLastRun()$device, failure = if (!is_right) "Its arithmetic differs from R's.")
  }, gpuapply_error = function(condition) list(chosen = NULL, failure = conditionMessage(condition)))
}

why_chosen <- function(chosen, devices) {
  if (is.null(chosen)) return(NULL)
  if (!is.null(getOption("gpuapply.device"))) return("the option `gpuapply.device` or setDevice() asks for it")
  gpus <- devices[devices$type == "gpu", ]
  if (any(gpus$default)) return("it is the fastest GPU with double precision. Short calls run on the built-in engine")
  if (nrow(gpus) > 0L) "no GPU has double precision" else "OpenCL lists no GPU"
}

# What the system shows of GPUs without OpenCL's help. Only Linux shows anything.
gpu_signs <- function(root = "") {
  exists_at <- function(...) length(Sys.glob(paste0(root, c(...)))) > 0L
  folders <- c("/usr/lib*", "/usr/lib/*", "/usr/local/nvidia/lib*")
  list(
    nvidia = exists_at("/dev/nvidia[0-9]*"),
    nvidia_opencl = exists_at(file.path(folders, "libnvidia-opencl.so.1")),
    amd = exists_at("/dev/kfd")
  )
}

# The cure for a GPU that the system shows and OpenCL does not, or NULL.
unregistered_gpu_cure <- function(platforms, signs) {
  if (signs$nvidia && !any(grepl("NVIDIA", platforms))) {
    if (!signs$nvidia_opencl) {
      return(c(
        "There is an NVIDIA GPU, but not its OpenCL driver, libnvidia-opencl.so.1.",
        "Install nvidia-opencl-icd (Debian) or libnvidia-compute (Ubuntu), then restart R.",
        "A container needs NVIDIA_DRIVER_CAPABILITIES=compute,utility when it starts."
      ))
    }
    return(c(
      "There is an NVIDIA GPU, but its driver is not registered with OpenCL, as in most CUDA containers.",
      "Run this as root, then restart R:",
      "  mkdir -p /etc/OpenCL/vendors && echo libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd",
      "Without root, put that file in a folder of your own, and set OCL_ICD_VENDORS to the folder."
    ))
  }
  if (signs$amd && !any(grepl("AMD|rusticl|Clover", platforms))) {
    c("There is an AMD GPU, but not its OpenCL driver.", "Install ROCm's OpenCL runtime, then restart R.")
  }
}

# A list with the lines of each thing to do.
cures <- function(report, signs) {
  gpus <- report$devices[report$devices$type == "gpu", ]
  unregistered <- unregistered_gpu_cure(report$platforms$name, signs)
  Filter(length, list(
    if (!report$loader && (signs$nvidia || signs$amd)) loader_advice,
    unregistered,
    if (nrow(gpus) > 0L && !any(gpus$doubles)) no_doubles_advice
  ))
}

# Called after a session's first call that a GPU might have shortened.
notify_unregistered_gpu <- function(signs = gpu_signs()) {
  state$has_looked_for_gpu <- TRUE
  devices <- gpuDevices()
  cure <- if (!any(devices$type == "gpu")) unregistered_gpu_cure(devices$platform, signs)
  if (!is.null(cure)) notify("gpuapply_unregistered_gpu", c("This call ran on the CPU.", cure), NULL)
}

print.gpuapply_sitrep <- function(x, ...) {
  section <- function(title, lines) {
    writeLines(c(paste0(title, ":"), paste0("  ", if (length(lines) > 0L) lines else "(none)")))
  }
  devices <- x$devices
  section("OpenCL loader", if (x$loader) "found" else "not found")
  section("Platforms", paste0(x$platforms$name, ifelse(is.na(x$platforms$fault), "", paste(":", x$platforms$fault))))
  section("Devices", sprintf(
    "%d. %s (%s, %d compute units, %.1f GiB, %s)", devices$index, devices$name, toupper(devices$type),
    devices$compute_units, devices$memory_bytes / 2^30, ifelse(devices$doubles, "doubles", "no doubles")
  ))
  section("Chosen device", sprintf("%s, since %s", toString(x$chosen), x$why))
  section("A tiny kernel", if (is.null(x$failure)) "gave R's answer" else paste("failed.", sub("\n.*", "", x$failure)))
  files <- x$cache$files
  section("Disk cache", sprintf("%s (%d files, %.1f MiB)", x$cache$folder, nrow(files), sum(files$bytes) / 2^20))
  for (cure in x$cures) section("To do", cure)
  invisible(x)
}
