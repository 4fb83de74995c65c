/* Loads the library named by its argument, sorts with it and unloads it, again and again, from
 * several threads. */
#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sortcl/sortcl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kCount = 200003, kThreads = 4, kRounds = 3 };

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

static int sorts(const Api* api, int32_t* keys) {
  const int64_t count = kCount;
  scl_array array = NULL;
  for (int64_t i = 0; i < count; ++i) keys[i] = (int32_t)(i * 7919 % count);
  if (api->create(&array, NULL, keys, 1, &count, SCL_S32) != SCL_SUCCESS ||
      api->sort(&array, array, 0, SCL_ASCENDING, SCL_INTO) != SCL_SUCCESS ||
      api->read(keys, kCount * sizeof *keys, array) != SCL_SUCCESS ||
      api->release(array) != SCL_SUCCESS) {
    return 0;
  }
  for (int32_t i = 0; i < kCount; ++i) {
    if (keys[i] != i) return 0;
  }
  return 1;
}

/* Returns NULL, or what went wrong. */
static void* use_and_unload(void* path) {
  char* failure = NULL;
  int32_t* keys = malloc(kCount * sizeof *keys);
  for (int round = 0; round < kRounds && failure == NULL; ++round) {
    Api api;
    void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL || !find(library, "scl_array_create", &api.create) ||
        !find(library, "scl_sort", &api.sort) || !find(library, "scl_array_read", &api.read) ||
        !find(library, "scl_array_release", &api.release)) {
      failure = "a thread cannot load the library";
    } else if (keys == NULL || !sorts(&api, keys) || dlclose(library) != 0) {
      failure = "a round failed";
    }
  }
  free(keys);
  return failure;
}

static int entries_of(const char* path) {
  int count = 0;
  DIR* folder = opendir(path);
  if (folder == NULL) abort();
  while (readdir(folder) != NULL) ++count;
  closedir(folder);
  return count;
}

/* A driver shows as an open device file or a thread, or at least as its library. */
static int loads_quietly(const char* path) {
  const int threads = entries_of("/proc/self/task");
  const int files = entries_of("/proc/self/fd");
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (library == NULL) fprintf(stderr, "%s\n", dlerror());
  return library != NULL && entries_of("/proc/self/task") == threads &&
         entries_of("/proc/self/fd") == files &&
         dlopen("libpocl.so.2", RTLD_NOW | RTLD_NOLOAD) == NULL && dlclose(library) == 0;
}

int main(int argc, char** argv) {
  pthread_t threads[kThreads];
  int failures = 0;
  if (argc != 2 || !loads_quietly(argv[1])) {
    fprintf(stderr, "the library does not load, or starts something when it does\n");
    return 1;
  }
  for (int i = 0; i < kThreads; ++i) {
    if (pthread_create(&threads[i], NULL, use_and_unload, argv[1]) != 0) return 1;
  }
  for (int i = 0; i < kThreads; ++i) {
    void* failure = NULL;
    pthread_join(threads[i], &failure);
    if (failure != NULL) fprintf(stderr, "%s\n", (const char*)failure);
    failures += failure != NULL;
  }
  return failures;
}
