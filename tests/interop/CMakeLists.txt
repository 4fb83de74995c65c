# These join the main suite, whose processes have their kernels compiled already.
target_sources(sort-cl-tests PRIVATE wrap_host_test.cpp opencl_test.cpp)
target_link_libraries(sort-cl-tests PRIVATE OpenCL::OpenCL)

# Unoptimised, these templates compile several times as fast.
add_executable(sort-cl-cpp-tests cpp_test.cpp)
target_link_libraries(sort-cl-cpp-tests PRIVATE sort-cl::sort-cl GTest::gtest_main)
target_compile_options(sort-cl-cpp-tests PRIVATE -O0)
add_test(NAME Interop.Cpp COMMAND sort-cl-cpp-tests)

find_path(SORTCL_BOOST_COMPUTE_DIR boost/compute/core.hpp)
if(SORTCL_BOOST_COMPUTE_DIR)
  add_executable(sort-cl-boost-compute boost_compute.cpp)
  target_include_directories(sort-cl-boost-compute SYSTEM PRIVATE ${SORTCL_BOOST_COMPUTE_DIR})
  target_link_libraries(sort-cl-boost-compute PRIVATE sort-cl::sort-cl OpenCL::OpenCL)
  target_compile_options(sort-cl-boost-compute PRIVATE -O0)
  add_test(NAME Interop.BoostCompute COMMAND sort-cl-boost-compute)
endif()
