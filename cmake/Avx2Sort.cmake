# Before 1.0.4, Highway's AVX-512 sort is very slow on AMD's Zen 4, so that CPU gets one for AVX2.
# It is a target apart, as its macros must reach no other file and the tests call it on any CPU.

if(NOT SORTCL_WITH_HIGHWAY OR NOT HIGHWAY_FOUND OR HIGHWAY_libhwy_VERSION VERSION_GREATER 1.0.3)
  return()
endif()
include(CheckCXXSourceCompiles)
check_cxx_source_compiles("int main() { return __builtin_cpu_is(\"amdfam19h\"); }" SORTCL_KNOWS_ZEN4)
if(NOT SORTCL_KNOWS_ZEN4)
  return()
endif()

add_library(sort-cl-avx2-sort OBJECT src/engine/host/avx2_sort.cpp)
target_include_directories(sort-cl-avx2-sort PUBLIC src)
target_link_libraries(sort-cl-avx2-sort PUBLIC PkgConfig::HIGHWAY)
# Unless constants are merged, GCC copies a table of 1 KB to the stack for each vector.
target_compile_options(sort-cl-avx2-sort PRIVATE ${warnings} -fmerge-all-constants)
set_target_properties(sort-cl-avx2-sort PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

target_sources(sort-cl PRIVATE $<TARGET_OBJECTS:sort-cl-avx2-sort>)
target_compile_definitions(sort-cl PRIVATE SORTCL_HAVE_AVX2_SORT=1)
