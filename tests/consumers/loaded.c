/* Loads the library named by its argument, sorts with it and unloads it, several times. */
#include <dlfcn.h>
#include <sortcl/sortcl.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  scl_status (*create)(scl_array*, scl_context, const void*, int, const int64_t*, scl_dtype);
  scl_status (*sort)(scl_array*, scl_array, int, scl_order, scl_flags);
  scl_status (*read)(void*, size_t, scl_array);
  scl_status (*release)(scl_array);
} Api;

/* ISO C has no cast from an object pointer to a function pointer. */
static int find(void* library, const char* name, void* function) {
  void* symbol = dlsym(library, name);
  memcpy(function, &symbol, sizeof symbol);
  return symbol != NULL;
}

static int sorts(const Api* api) {
  enum { kCount = 200003 };
  static int32_t keys[kCount];
  const int64_t count = kCount;
  scl_array array = NULL;
  for (int64_t i = 0; i < count; ++i) keys[i] = (int32_t)(i * 7919 % count);
  if (api->create(&array, NULL, keys, 1, &count, SCL_S32) != SCL_SUCCESS ||
      api->sort(&array, array, 0, SCL_ASCENDING, SCL_INTO) != SCL_SUCCESS ||
      api->read(keys, sizeof keys, array) != SCL_SUCCESS || api->release(array) != SCL_SUCCESS) {
    return 0;
  }
  for (int32_t i = 0; i < kCount; ++i) {
    if (keys[i] != i) return 0;
  }
  return 1;
}

int main(int argc, char** argv) {
  for (int round = 0; round < 3; ++round) {
    Api api;
    void* library = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    if (library == NULL || !find(library, "scl_array_create", &api.create) ||
        !find(library, "scl_sort", &api.sort) || !find(library, "scl_array_read", &api.read) ||
        !find(library, "scl_array_release", &api.release)) {
      fprintf(stderr, "cannot load the library: %s\n", dlerror());
      return 1;
    }
    if (!sorts(&api) || dlclose(library) != 0) {
      fprintf(stderr, "round %d failed\n", round);
      return 1;
    }
  }
  return 0;
}
