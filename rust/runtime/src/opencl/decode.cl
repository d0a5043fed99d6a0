// Gives each code of a palette its word again.

__kernel void decode(__global const uchar *codes, __global const ulong *words, long count, __global ulong *to) {
  long place = get_global_id(0);
  if (place < count) to[place] = words[codes[place]];
}
