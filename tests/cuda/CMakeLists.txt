# The CUDA back end, on a stand-in for NVIDIA's libraries. See docs/testing.md.
add_compile_options($<$<CONFIG:Release>:-O0>)

# Each is alone in its folder, so that a test can go without it.
function(sortcl_add_stand_in name version)
  add_library(stand-in-${name} SHARED ${ARGN})
  set_target_properties(stand-in-${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version}
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name} CXX_VISIBILITY_PRESET default)
  target_compile_definitions(stand-in-${name} PRIVATE CL_TARGET_OPENCL_VERSION=300)
  target_link_libraries(stand-in-${name} PRIVATE OpenCL::OpenCL)
endfunction()

sortcl_add_stand_in(cuda 1
  stand_in/model.cpp stand_in/devices.cpp stand_in/streams.cpp stand_in/kernels.cpp)
sortcl_add_stand_in(nvidia-opencl 1 stand_in/compiler.cpp)
sortcl_add_stand_in(cublas 13 stand_in/cublas.cpp)
target_link_libraries(stand-in-nvidia-opencl PRIVATE stand-in-cuda)
target_link_libraries(stand-in-cublas PRIVATE stand-in-cuda)

file(GLOB cuda_tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(sort-cl-cuda-tests program.cpp ../robustness/operations.cpp ${cuda_tests})
target_compile_definitions(sort-cl-cuda-tests PRIVATE
  SORTCL_HEADER="${PROJECT_SOURCE_DIR}/include/sortcl/sortcl.h")
target_link_libraries(sort-cl-cuda-tests PRIVATE
  sort-cl-test-support GTest::gtest_main Threads::Threads ${CMAKE_DL_LIBS})

function(sortcl_add_cuda_test name filter)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
  list(JOIN ARGN : folders)
  add_test(NAME Cuda.${name} COMMAND sort-cl-cuda-tests --gtest_filter=${filter})
  set_tests_properties(Cuda.${name} PROPERTIES
    ENVIRONMENT "LD_LIBRARY_PATH=${folders};SORTCL_TEST_STAND_IN=${name};SORTCL_TUNING=known_answers=0" DEPENDS Robustness.Suite)
endfunction()

sortcl_add_cuda_test(StandIn * cuda nvidia-opencl cublas)
sortcl_add_cuda_test(WithoutCuBlas *Neighbours* cuda nvidia-opencl)

if(TARGET sortcl-info)
  add_test(NAME Cuda.PrecompileCommand COMMAND sortcl-info --precompile f32 bf16 --cuda --index-64)
  set(folder ${CMAKE_CURRENT_BINARY_DIR})
  set_tests_properties(Cuda.PrecompileCommand PROPERTIES
    ENVIRONMENT "LD_LIBRARY_PATH=${folder}/cuda:${folder}/nvidia-opencl;SORTCL_CACHE_DIR=;SORTCL_TUNING=known_answers=0"
    PASS_REGULAR_EXPRESSION "compiled sort/" FAIL_REGULAR_EXPRESSION "sortcl-info: ")
endif()

# A real GPU's libraries would be found in place of those that these leave out.
find_program(SORTCL_NVIDIA_SMI nvidia-smi)
if(SORTCL_NVIDIA_SMI)
  add_test(NAME Cuda.Gpu COMMAND sort-cl-cuda-tests)
  set_tests_properties(Cuda.Gpu PROPERTIES RUN_SERIAL ON)
else()
  sortcl_add_cuda_test(WithoutCompiler Missing.* cuda)
  sortcl_add_cuda_test(WithoutDriver Missing.*)
endif()
