// A generator decides by values that hold the error of log() or exp(). Where that error could turn a decision, `doubt`
// is set, and the draw is left to R. At ordinary parameters that is about one draw in 1e13.
#define DRAW_ERROR 0x1p-47

// Whether a <= b, where the two were made of terms of about this `size`.
bool draw_is_at_most(int *doubt, double a, double b, double size) {
  *doubt |= !(fabs(a - b) > DRAW_ERROR * size);
  return a <= b;
}

// floor(exact + inexact), where the second was made of terms of about this `size`.
double draw_floor(int *doubt, double exact, double inexact, double size) {
  double whole = floor(exact + (inexact - DRAW_ERROR * size));
  *doubt |= whole != floor(exact + (inexact + DRAW_ERROR * size));
  return whole;
}
