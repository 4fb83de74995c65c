# All that these time is in the libraries, and optimising the option parser would double the build.
add_compile_options($<$<CONFIG:Release>:-Og>)

add_executable(sort-cl-bench-large main.cpp pinned_rates.cpp)
target_link_libraries(sort-cl-bench-large PRIVATE bench-data CLI11::CLI11 OpenCL::OpenCL)
target_include_directories(sort-cl-bench-large SYSTEM PRIVATE ${SORTCL_CLHPP_DIR})
if(SORTCL_BUILD_TESTS)
  add_test(NAME Bench.Large
    COMMAND sort-cl-bench-large --device cpu --log-size 18 --cap-mb 1 --repeats 1 --values)
endif()

if(TARGET sort-cl-mpi)
  add_executable(sort-cl-bench-scaling scaling.cpp)
  target_link_libraries(sort-cl-bench-scaling PRIVATE bench-data CLI11::CLI11 sort-cl::sort-cl-mpi)
  if(SORTCL_BUILD_TESTS)
    sortcl_add_mpi_test(Bench.Scaling 3 $<TARGET_FILE:sort-cl-bench-scaling>
      --share 4099 --repeats 1 --values)
  endif()
endif()
