# These join the main suite, whose processes have their kernels compiled already.
target_sources(sort-cl-tests PRIVATE wrap_host_test.cpp opencl_test.cpp)
target_link_libraries(sort-cl-tests PRIVATE OpenCL::OpenCL)
