add_executable(sort-cl-bench-large main.cpp pinned_rates.cpp)
target_link_libraries(sort-cl-bench-large PRIVATE bench-data CLI11::CLI11 OpenCL::OpenCL)
target_include_directories(sort-cl-bench-large SYSTEM PRIVATE ${SORTCL_CLHPP_DIR})
if(SORTCL_BUILD_TESTS)
  add_test(NAME Bench.Large
    COMMAND sort-cl-bench-large --device cpu --log-size 18 --cap-mb 1 --repeats 1 --values)
endif()
