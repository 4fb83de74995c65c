# The tour under other devices' limits, and under Oclgrind. See docs/testing.md.
add_library(sort-cl-limits MODULE layer.cpp)
add_library(sort-cl-oclgrind MODULE oclgrind_layer.cpp)
add_library(sort-cl-corrupt MODULE corrupting_layer.cpp)
add_library(sort-cl-sources MODULE EXCLUDE_FROM_ALL source_layer.cpp)
foreach(layer limits oclgrind corrupt sources)
  target_include_directories(sort-cl-${layer} PRIVATE .. ${OpenCL_INCLUDE_DIRS})
endforeach()
target_sources(sort-cl-tests PRIVATE limits_test.cpp corrupted_test.cpp)
if(SORTCL_WITH_CLBLAST AND SORTCL_CLBLAST_DIR AND SORTCL_CLBLAST_LIBRARY)
  target_sources(sort-cl-tests PRIVATE clblast_test.cpp)
  target_include_directories(sort-cl-tests SYSTEM PRIVATE ${SORTCL_CLBLAST_DIR})
  target_link_libraries(sort-cl-tests PRIVATE ${SORTCL_CLBLAST_LIBRARY})
endif()

# Nothing that is compiled under a layer may reach the user's cache.
set(apart SORTCL_CACHE_DIR= SORTCL_DEVICE= SORTCL_TEST_ALL_ENGINES=1)

# The tests of the Full configuration take the whole large tour, and the usual one its main stops.
function(sortcl_add_limits_test limits)
  string(REGEX REPLACE "[=,]" "_" name "Limits.${limits}")
  set(filter Limited.*:Tour.Large/*)
  if(NOT ARGN)
    string(APPEND filter -*/sampling_stop:*/sampled_*:*/neighbours_*:*/sparse_*:*/frames_*:*/short_lines_*
      :Limited.TheLargestArray*)
  endif()
  add_test(NAME ${name} COMMAND sort-cl-tests --gtest_filter=${filter} ${ARGN})
  set_property(TEST ${name} PROPERTY ENVIRONMENT ${apart} ${unoptimised}
    OCL_ICD_VENDORS=${SORTCL_POCL_ICD}
    OPENCL_LAYERS=$<TARGET_FILE:sort-cl-limits> SORTCL_TEST_LIMITS=${limits})
  set_property(TEST ${name} PROPERTY COST 50)
endfunction()

find_file(SORTCL_POCL_ICD pocl.icd PATHS /etc/OpenCL/vendors)
if(SORTCL_POCL_ICD)
  sortcl_add_limits_test(group=896,local=16384,fp64=0,subnormals=0)
  foreach(group 1 64 256 896)
    foreach(local 16384 32768 65536)
      sortcl_add_limits_test(group=${group},local=${local} CONFIGURATIONS Full)
    endforeach()
  endforeach()
  sortcl_add_limits_test(kernel_group=1 CONFIGURATIONS Full)
  sortcl_add_limits_test(kernel_group=48 CONFIGURATIONS Full)
  sortcl_add_limits_test(fp64=0,subnormals=0 CONFIGURATIONS Full)
  sortcl_add_limits_test(threads=4096 CONFIGURATIONS Full)
  set_property(TEST Limits.threads_4096 APPEND PROPERTY ENVIRONMENT SORTCL_TUNING=largest_launch=4096)

  set(corrupting ${apart} ${unoptimised} OCL_ICD_VENDORS=${SORTCL_POCL_ICD}
    OPENCL_LAYERS=$<TARGET_FILE:sort-cl-corrupt> "SORTCL_TEST_CORRUPT=sort_buckets:if (GROUP == 0) return")
  add_test(NAME Corrupted.Suite COMMAND sort-cl-tests --gtest_filter=Corrupted.*)
  set_property(TEST Corrupted.Suite PROPERTY ENVIRONMENT ${corrupting})
  add_test(NAME Corrupted.EveryKernel COMMAND sort-cl-tests --gtest_filter=AllCorrupted.* CONFIGURATIONS Full)
  set_property(TEST Corrupted.EveryKernel PROPERTY ENVIRONMENT ${apart} OCL_ICD_VENDORS=${SORTCL_POCL_ICD}
    OPENCL_LAYERS=$<TARGET_FILE:sort-cl-corrupt>:$<TARGET_FILE:sort-cl-limits> SORTCL_TEST_CORRUPT=:return)
  if(TARGET sortcl-info)
    add_test(NAME Corrupted.Info COMMAND sortcl-info)
    set_property(TEST Corrupted.Info PROPERTY ENVIRONMENT ${corrupting}
      SORTCL_ENGINE=kernels SORTCL_TUNING=known_answers=1)
    set_tests_properties(Corrupted.Info PROPERTIES FAIL_REGULAR_EXPRESSION WRONG
      PASS_REGULAR_EXPRESSION "sort +ok.*host engine takes over, as .* failed its known-answer test")
    set(years 22 25)
    set(engines "the host engine" "OpenCL kernels")
    foreach(year engine IN ZIP_LISTS years engines)
      add_test(NAME Limits.llvmpipe_${year} COMMAND sortcl-info --no-test)
      set_property(TEST Limits.llvmpipe_${year} PROPERTY ENVIRONMENT ${apart} SORTCL_ENGINE=
        OCL_ICD_VENDORS=${SORTCL_POCL_ICD} OPENCL_LAYERS=$<TARGET_FILE:sort-cl-limits>
        SORTCL_TEST_LIMITS=llvmpipe=${year})
      set_property(TEST Limits.llvmpipe_${year} PROPERTY PASS_REGULAR_EXPRESSION "It runs ${engine}")
    endforeach()
  endif()
else()
  message(STATUS "sort-cl: the tests of limits are left out (Debian: pocl-opencl-icd)")
endif()

# Oclgrind poses as an old NVIDIA GPU, so that the probe of local memory runs too. It gets the
# kernels as they are written, as its check of values cannot follow optimised code. It prints what
# it finds, and goes on. It allocates at every step, and is quicker if malloc keeps more.
find_library(SORTCL_OCLGRIND_ICD oclgrind-rt-icd PATH_SUFFIXES oclgrind)
if(SORTCL_OCLGRIND_ICD)
  add_test(NAME Oclgrind.Tour COMMAND sort-cl-tests --gtest_filter=Tour.Small/*:Tours.*)
  set_property(TEST Oclgrind.Tour PROPERTY ENVIRONMENT ${apart}
    OCL_ICD_VENDORS=${SORTCL_OCLGRIND_ICD}
    OPENCL_LAYERS=$<TARGET_FILE:sort-cl-oclgrind>:$<TARGET_FILE:sort-cl-limits>
    SORTCL_TEST_LIMITS=nvidia=7 SORTCL_TUNING=local_bytes=50176,compile_threads=1,known_answers=0
    OCLGRIND_LOCAL_MEM_SIZE=65536
    GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864:glibc.malloc.tcache_count=4000:glibc.malloc.mxfast=0
    OCLGRIND_DATA_RACES=1 OCLGRIND_UNINITIALIZED=1 OCLGRIND_CHECK_API=1 OCLGRIND_NUM_THREADS=1
    "OCLGRIND_BUILD_OPTIONS=-O0 -disable-llvm-passes")
  set_tests_properties(Oclgrind.Tour PROPERTIES COST 100
    FAIL_REGULAR_EXPRESSION "Kernel: ;Oclgrind - ;OCLGRIND FATAL")
else()
  message(STATUS "sort-cl: the tests under Oclgrind are left out (Debian: oclgrind)")
endif()
