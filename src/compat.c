/* What rust/bridge needs of R's interface where that differs between versions. Any of these may jump. */

#include <Rinternals.h>
#include <Rversion.h>

#define HAS_BINDING_INTERFACE (R_VERSION >= R_Version(4, 6, 0))

/* In the order of `BindingType` in rust/bridge/src/r/ffi.rs. */
typedef enum { UNBOUND, VALUE, NO_ARGUMENT, DELAYED, FORCED, ACTIVE } BindingType;

BindingType gpuapply_binding_type(SEXP symbol, SEXP frame) {
#if HAS_BINDING_INTERFACE
  return (BindingType) R_GetBindingType(symbol, frame);
#else
  if (!R_existsVarInFrame(frame, symbol)) return UNBOUND;
  if (R_BindingIsActive(symbol, frame)) return ACTIVE;
  SEXP bound = Rf_findVarInFrame(frame, symbol);
  if (bound == R_UnboundValue) return UNBOUND;
  if (bound == R_MissingArg) return NO_ARGUMENT;
  if (TYPEOF(bound) != PROMSXP) return VALUE;
  return PRVALUE(bound) == R_UnboundValue ? DELAYED : FORCED;
#endif
}

/* For a binding of type VALUE or FORCED. */
SEXP gpuapply_bound_value(SEXP symbol, SEXP frame) {
#if HAS_BINDING_INTERFACE
  return R_getVar(symbol, frame, FALSE);
#else
  SEXP bound = Rf_findVarInFrame(frame, symbol);
  return TYPEOF(bound) == PROMSXP ? PRVALUE(bound) : bound;
#endif
}

/* For a binding of type DELAYED or FORCED: something that stays the same when it is forced. */
SEXP gpuapply_bound_promise(SEXP symbol, SEXP frame) {
#if HAS_BINDING_INTERFACE
  if (R_GetBindingType(symbol, frame) == R_BindingTypeForced) return R_ForcedBindingExpression(symbol, frame);
  return R_DelayedBindingExpression(symbol, frame);
#else
  return Rf_findVarInFrame(frame, symbol);
#endif
}

#if HAS_BINDING_INTERFACE
static SEXP append_attribute(SEXP name, SEXP value, void *last) {
  SEXP cell = Rf_cons(value, R_NilValue);
  SET_TAG(cell, name);
  *(SEXP *) last = SETCDR(*(SEXP *) last, cell);
  return NULL;
}
#endif

/* A pairlist, in the order that they are stored. */
SEXP gpuapply_attributes(SEXP object) {
#if HAS_BINDING_INTERFACE
  SEXP head = PROTECT(Rf_cons(R_NilValue, R_NilValue)), last = head;
  R_mapAttrib(object, append_attribute, &last);
  UNPROTECT(1);
  return CDR(head);
#else
  return ATTRIB(object);
#endif
}

/* For two ALTREP objects. */
int gpuapply_same_altrep_class(SEXP one, SEXP other) {
#if R_VERSION >= R_Version(4, 6, 0)
  return R_altrep_class_name(one) == R_altrep_class_name(other) &&
    R_altrep_class_package(one) == R_altrep_class_package(other);
#else
  return ALTREP_CLASS(one) == ALTREP_CLASS(other);
#endif
}
