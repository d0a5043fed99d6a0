// Attempts as `try_place` makes them, but no more than are `wanted`. The others give 0. After three steps each word of
// the state is back in its register, which spares a GPU the moves.
void try_three_places(uint8 *stream, int n, int wanted, int *places) {
  if (n <= 0x8000 && wanted >= 3) {
    _Pragma("unroll") for (int at = 0; at < 3; at++) places[at] = try_place(stream, n);
  } else {
    places[0] = try_place(stream, n);
    places[1] = places[2] = 0;
  }
}
