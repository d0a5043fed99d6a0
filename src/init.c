/* Registers the entry points of rust/bridge. */

#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>
#include <Rinternals.h>

void register_extendr_panic_hook(void);
void gpuapply_register_matrix_classes(DllInfo *library);
SEXP gpuapply_take_paused_jump(void);

/* If R wanted to leave while Rust was running, it may now: no frame of Rust's is left to jump over. */
static SEXP finish(SEXP value) {
  SEXP jump = gpuapply_take_paused_jump();
  if (jump != NULL) R_ContinueUnwind(jump);
  return value;
}

/* Each entry point, with the number of its arguments. */
#define ENTRY_POINTS(X) \
  X(start_session, 1) \
  X(end_session, 0) \
  X(run_job, 5) \
  X(explain_job, 4) \
  X(split_values, 5) \
  X(item_state, 2) \
  X(changed_variable, 2) \
  X(fingerprint_code, 1) \
  X(builtin_entries, 0) \
  X(check_entries, 2) \
  X(any_foreign_method, 1) \
  X(is_like_first, 1) \
  X(attribute_of_each, 2) \
  X(list_devices, 1) \
  X(list_cache, 2) \
  X(record_job, 2) \
  X(fail_driver_call, 1) \
  X(reset_devices, 0) \
  X(upload_matrix, 4) \
  X(zero_matrix, 4) \
  X(matrix_from_bytes, 3) \
  X(matrix_bytes, 1) \
  X(matrix_values, 2) \
  X(duplicate_matrix, 2) \
  X(describe_matrix, 1) \
  X(fill_host_copy, 1) \
  X(send_matrix, 2) \
  X(wait_for_matrix, 1) \
  X(discard_edits, 1) \
  X(round_to_type, 3) \
  X(run_kernel, 3) \
  X(chosen_devices, 1) \
  X(device_usage, 0)

#define ARGUMENTS_0(type)
#define ARGUMENTS_1(type) type a
#define ARGUMENTS_2(type) type a, type b
#define ARGUMENTS_3(type) type a, type b, type c
#define ARGUMENTS_4(type) type a, type b, type c, type d
#define ARGUMENTS_5(type) type a, type b, type c, type d, type e
#define PARAMETERS_0 void
#define PARAMETERS_1 ARGUMENTS_1(SEXP)
#define PARAMETERS_2 ARGUMENTS_2(SEXP)
#define PARAMETERS_3 ARGUMENTS_3(SEXP)
#define PARAMETERS_4 ARGUMENTS_4(SEXP)
#define PARAMETERS_5 ARGUMENTS_5(SEXP)

#define DEFINE(name, count)              \
  SEXP wrap__##name(PARAMETERS_##count); \
  static SEXP name(PARAMETERS_##count) { return finish(wrap__##name(ARGUMENTS_##count())); }
#define LIST(name, count) {#name, (DL_FUNC) &name, count},

ENTRY_POINTS(DEFINE)

static const R_CallMethodDef routines[] = {ENTRY_POINTS(LIST) {NULL, NULL, 0}};

attribute_visible void R_init_gpuapply(DllInfo *library) {
  register_extendr_panic_hook();
  gpuapply_register_matrix_classes(library);
  R_registerRoutines(library, NULL, routines, NULL, NULL);
  R_useDynamicSymbols(library, FALSE);
  R_forceSymbols(library, TRUE);
}
