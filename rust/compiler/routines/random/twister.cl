// The Mersenne Twister (Matsumoto and Nishimura, ACM TOMACS 8, 1998), as R seeds and reads it.
//
// Its stream is a value like any other: a mark that no other stream has, a seed, the number of words used so far,
// whether the first words are in the call's table and not made from the seed, and the high bits of that number. The 624
// words are only a cache.
#define TWISTER_MARK 0xFFFFFFFFu

#define TWISTER_WORDS 624

typedef struct {
  uint8 stream;
  uint words[TWISTER_WORDS];
  // Which words they are. A cache that has taken no turn counts as empty.
  uint seed, is_given;
  int turns;
  __global const uint *table;
} twister_cache;

uint scrambled(uint seed) {
  return 69069u * seed + 1u;
}

uint first_word_of_seed(uint seed) {
  for (int turn = 0; turn < 51; turn++) seed = scrambled(seed);
  return seed;
}

void twister_turn(uint *words) {
  for (int at = 0; at < TWISTER_WORDS; at++) {
    uint joined = (words[at] & 0x80000000u) | (words[at + 1 < TWISTER_WORDS ? at + 1 : 0] & 0x7FFFFFFFu);
    words[at] = words[at < 227 ? at + 397 : at - 227] ^ (joined >> 1) ^ (-(joined & 1u) & 0x9908B0DFu);
  }
}

__attribute__((noinline)) uint twister_step(uint8 *stream) {
  twister_cache *cache = TWISTER_CACHE_OF(stream);
  ulong used = (ulong)(*stream).s4 << 32 | (*stream).s2;
  int turns = (int)(used / TWISTER_WORDS), at = (int)(used % TWISTER_WORDS);
  (*stream).s2 = (uint)(used + 1);
  (*stream).s4 = (uint)((used + 1) >> 32);
  if (cache->turns <= 0 || cache->turns > turns || cache->seed != (*stream).s1 || cache->is_given != (*stream).s3) {
    cache->seed = (*stream).s1, cache->is_given = (*stream).s3, cache->turns = 0;
    uint word = first_word_of_seed(cache->seed);
    for (int k = 0; k < TWISTER_WORDS; k++) {
      cache->words[k] = cache->is_given ? cache->table[2 * 7 * 32 * 18 + 6 + k] : (word = scrambled(word));
    }
  }
  for (; cache->turns < turns; cache->turns++) twister_turn(cache->words);
  uint word = cache->words[at];
  word ^= word >> 11;
  word ^= (word << 7) & 0x9D2C5680u;
  word ^= (word << 15) & 0xEFC60000u;
  return word ^ (word >> 18);
}

// R keeps a draw away from 0.
double twister_uniform(uint8 *stream) {
  return fmax(twister_step(stream) * 0x1p-32, 0.5 / 4294967295.0);
}

// A driver's kernel has these two only if it seeds a twister.
double stream_uniform(uint8 *stream) {
  return (*stream).s0 == TWISTER_MARK ? twister_uniform(stream) : stream_uniform_untwisted(stream);
}

uint stream_sixteen_bits(uint8 *stream) {
  return (*stream).s0 == TWISTER_MARK ? twister_step(stream) >> 16 : stream_sixteen_bits_untwisted(stream);
}

// set.seed(). R takes a turn before its first draw. NaN leaves the stream as it is, and comes before each draw.
double r_seed_twister(uint8 *stream, __global const uint *table, double seed) {
  TWISTER_CACHE_OF(stream)->table = table;
  if (seed == seed) *stream = (uint8)(TWISTER_MARK, (uint)(int)seed, (uint)TWISTER_WORDS, 0u, 0u, 0u, 0u, 0u);
  return 0;
}

// The same for L'Ecuyer's generator, whose words must be below its second modulus.
double r_seed_lecuyer(uint8 *stream, double seed) {
  uint words[6], word = first_word_of_seed((uint)(int)seed);
  for (int at = 0; at < 6; at++, word = scrambled(word)) {
    while (word >= STREAM_SECOND_MODULUS) word = scrambled(word);
    words[at] = word;
  }
  *stream = (uint8)(words[0], words[1], words[2], words[3], words[4], words[5], 0u, 0u);
  return 0;
}
