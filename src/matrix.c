/* A gpuMatrix is an ALTREP vector, so all of R can read it, and saveRDS() asks for its contents. Its first datum points
   to a `Matrix` of rust/bridge/src/matrix, and its second is NULL or a copy of the values on the host.
   Whatever may fail goes through R/resident.R, which raises the condition. */

#include <Rinternals.h>
#include <R_ext/Altrep.h>

R_xlen_t gpuapply_matrix_length(const void *matrix);
int gpuapply_matrix_lend_copy(const void *matrix, int is_writable);
int gpuapply_matrix_peek(const void *matrix, R_xlen_t index, double *value);
void gpuapply_matrix_free(void *matrix);

static R_altrep_class_t logicals, integers, doubles;

static R_altrep_class_t class_of(int type) {
  return type == LGLSXP ? logicals : type == INTSXP ? integers : doubles;
}

void *gpuapply_matrix_of(SEXP vector) {
  return R_ExternalPtrAddr(R_altrep_data1(vector));
}

static void finalize(SEXP pointer) {
  gpuapply_matrix_free(R_ExternalPtrAddr(pointer));
  R_ClearExternalPtr(pointer);
}

/* The vector owns `matrix`. */
SEXP gpuapply_new_matrix_vector(int type, void *matrix) {
  SEXP pointer = PROTECT(R_MakeExternalPtr(matrix, R_NilValue, R_NilValue));
  R_RegisterCFinalizer(pointer, finalize);
  SEXP vector = R_new_altrep(class_of(type), pointer, R_NilValue);
  UNPROTECT(1);
  return vector;
}

/* Our vector, also from within the wrappers that R puts around a vector to change its attributes; or NULL. */
SEXP gpuapply_find_matrix_vector(SEXP object) {
  for (SEXP inner = object; ALTREP(inner) && TYPEOF(inner) == TYPEOF(object); inner = R_altrep_data1(inner)) {
    if (R_altrep_inherits(inner, class_of(TYPEOF(inner)))) return gpuapply_matrix_of(inner) ? inner : R_NilValue;
  }
  return R_NilValue;
}

static SEXP call_r(const char *function, SEXP argument) {
  SEXP quoted = PROTECT(Rf_lang2(Rf_install("quote"), argument));
  SEXP call = PROTECT(Rf_lang2(Rf_install(function), quoted));
  SEXP package = PROTECT(Rf_mkString("gpuapply"));
  SEXP value = Rf_eval(call, R_FindNamespace(package));
  UNPROTECT(3);
  return value;
}

/* Finalizers run in no order, so another's may read a vector after ours has run. */
static void *live_matrix(SEXP vector) {
  void *matrix = gpuapply_matrix_of(vector);
  if (matrix == NULL) Rf_error("this gpuMatrix has been freed");
  return matrix;
}

static R_xlen_t length_of(SEXP vector) {
  return gpuapply_matrix_length(live_matrix(vector));
}

static void *elements_of(SEXP copy) {
  return TYPEOF(copy) == REALSXP ? (void *) REAL(copy) : (void *) INTEGER(copy);
}

static const void *data_or_null(SEXP vector) {
  return gpuapply_matrix_lend_copy(live_matrix(vector), FALSE) ? elements_of(R_altrep_data2(vector)) : NULL;
}

static void *data(SEXP vector, Rboolean is_writable) {
  while (!gpuapply_matrix_lend_copy(live_matrix(vector), is_writable)) call_r("fill_host_copy", vector);
  return elements_of(R_altrep_data2(vector));
}

/* R expects no garbage collection here. DATAPTR_RO() holds it off. */
static double double_at(SEXP vector, R_xlen_t index) {
  double value;
  if (gpuapply_matrix_peek(live_matrix(vector), index, &value)) return value;
  return ((const double *) DATAPTR_RO(vector))[index];
}

static int integer_at(SEXP vector, R_xlen_t index) {
  double value;
  if (gpuapply_matrix_peek(live_matrix(vector), index, &value)) return (int) value;
  return ((const int *) DATAPTR_RO(vector))[index];
}

static SEXP duplicate_of(SEXP vector, Rboolean is_deep) {
  return call_r("duplicate_matrix", vector);
}

/* One that has lost its class is saved as any other vector. */
static SEXP state_of(SEXP vector) {
  return Rf_inherits(vector, "gpuMatrix") ? call_r("stored_form", vector) : NULL;
}

static SEXP from_state(SEXP class, SEXP state) {
  return call_r("from_stored_form", state);
}

/* The names of the classes are part of the stored format. */
void gpuapply_register_matrix_classes(DllInfo *library) {
  logicals = R_make_altlogical_class("gpuMatrix_logical", "gpuapply", library);
  integers = R_make_altinteger_class("gpuMatrix_integer", "gpuapply", library);
  doubles = R_make_altreal_class("gpuMatrix_double", "gpuapply", library);
  R_set_altlogical_Elt_method(logicals, integer_at);
  R_set_altinteger_Elt_method(integers, integer_at);
  R_set_altreal_Elt_method(doubles, double_at);
  R_altrep_class_t classes[] = {logicals, integers, doubles};
  for (int k = 0; k < 3; k++) {
    R_set_altrep_Length_method(classes[k], length_of);
    R_set_altrep_Duplicate_method(classes[k], duplicate_of);
    R_set_altrep_Serialized_state_method(classes[k], state_of);
    R_set_altrep_Unserialize_method(classes[k], from_state);
    R_set_altvec_Dataptr_method(classes[k], data);
    R_set_altvec_Dataptr_or_null_method(classes[k], data_or_null);
  }
}
