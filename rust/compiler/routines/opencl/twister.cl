// A kernel that seeds a twister hands each generator the stream that is the first member of its cache.
#define TWISTER_CACHE_OF(stream) ((twister_cache *)(stream))
