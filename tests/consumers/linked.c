/* A plain C99 user of the installed library, built with the flags from pkg-config. */
#include <sortcl/sortcl.h>
#include <stdio.h>
#include <string.h>

#define EXPECT(condition)                                                              \
  if (!(condition)) {                                                                  \
    fprintf(stderr, "line %d: not %s (%s)\n", __LINE__, #condition, scl_last_error()); \
    return 1;                                                                          \
  }

int main(void) {
  const float keys[] = {2.5F, -1, 2.5F, 0, /* the second line */ 4, 3, 2, 1};
  const uint32_t expected[] = {0, 2, 3, 1, 0, 1, 2, 3};
  const int64_t dims[] = {4, 2};
  uint32_t positions[8];
  scl_array in = NULL;
  scl_array indices = NULL;

  EXPECT(scl_version() == SCL_VERSION);
  EXPECT(sizeof(scl_status) == 4 && sizeof(scl_dtype) == 4 && sizeof(scl_order) == 4);
  EXPECT(scl_array_create(&in, NULL, keys, 2, dims, SCL_F32) == SCL_SUCCESS);
  EXPECT(scl_sort_index(NULL, &indices, in, 0, SCL_DESCENDING, 0) == SCL_SUCCESS);
  EXPECT(scl_array_read(positions, sizeof positions, indices) == SCL_SUCCESS);
  EXPECT(memcmp(positions, expected, sizeof expected) == 0);

  EXPECT(scl_array_release(in) == SCL_SUCCESS);
  EXPECT(scl_array_release(indices) == SCL_SUCCESS);
  EXPECT(scl_sort(&indices, in, 0, SCL_ASCENDING, 0) == SCL_ERR_ARGUMENT);
  EXPECT(strstr(scl_last_error(), "released") != NULL);
  return 0;
}
