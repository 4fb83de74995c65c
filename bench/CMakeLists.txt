# The harness is Python. This builds the peers that it loads, and the benchmarks of large data.
option(SORTCL_BENCH_CUB "Build the CUB peer, which takes minutes, if there is a CUDA compiler" ON)

add_custom_target(sort-cl-bench-peers)
set(peers "")

function(add_peer name)
  add_library(peer-${name} MODULE ${ARGN})
  target_compile_options(peer-${name} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;$<$<BOOL:${SORTCL_WERROR}>:-Werror>>")
  add_dependencies(sort-cl-bench-peers peer-${name})
  set(peers ${peers} ${name} PARENT_SCOPE)
endfunction()

function(add_opencl_peer name source)
  add_peer(${name} ${source} peers/trial.cpp)
  target_include_directories(peer-${name} SYSTEM PRIVATE ${SORTCL_BOOST_DIR})
  target_compile_definitions(peer-${name} PRIVATE CL_TARGET_OPENCL_VERSION=120)
  # Their work is done on the device, and optimising would double the time to build them.
  target_compile_options(peer-${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  target_link_libraries(peer-${name} PRIVATE OpenCL::OpenCL)
  set(peers ${peers} PARENT_SCOPE)
endfunction()

add_peer(std peers/std_sort.cpp peers/trial.cpp)
target_compile_definitions(peer-std PRIVATE
  SORTCL_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")

# It takes half a minute to compile, so only the target of all peers builds it.
find_path(SORTCL_IPS4O_DIR ips4o.hpp)
find_package(OpenMP QUIET COMPONENTS CXX)
if(SORTCL_IPS4O_DIR AND OpenMP_CXX_FOUND)
  add_peer(ips4o EXCLUDE_FROM_ALL peers/ips4o_sort.cpp peers/trial.cpp)
  target_include_directories(peer-ips4o SYSTEM PRIVATE ${SORTCL_IPS4O_DIR})
  target_link_libraries(peer-ips4o PRIVATE OpenMP::OpenMP_CXX atomic)
  
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_compile_options(peer-ips4o PRIVATE -march=x86-64-v3)
  endif()
endif()

find_path(SORTCL_BOOST_DIR boost/compute.hpp)
if(SORTCL_BOOST_DIR)
  add_opencl_peer(boost peers/boost_sort.cpp)
endif()

if(SORTCL_BOOST_DIR AND SORTCL_CLBLAST_DIR AND SORTCL_CLBLAST_LIBRARY)
  add_opencl_peer(clblast peers/clblast_products.cpp)
  file(REAL_PATH ${SORTCL_CLBLAST_LIBRARY} clblast_file)
  string(REGEX MATCH "[0-9][0-9.]*$" clblast_version ${clblast_file})
  target_compile_definitions(peer-clblast PRIVATE SORTCL_CLBLAST_VERSION="${clblast_version}")
  target_include_directories(peer-clblast SYSTEM PRIVATE ${SORTCL_CLBLAST_DIR})
  target_link_libraries(peer-clblast PRIVATE ${SORTCL_CLBLAST_LIBRARY})
endif()

if(SORTCL_BENCH_CUB)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(SORTCL_BENCH_CUB AND CMAKE_CUDA_COMPILER)
  # CUB is tuned for each architecture, so it must be built for the one it runs on.
  if(NOT CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES native)
  endif()
  enable_language(CUDA)
  add_peer(cub peers/cub_reduce.cu peers/cub_scans.cu peers/cub_segments.cu peers/cub_sort.cu)
  set_target_properties(peer-cub PROPERTIES
    CUDA_STANDARD 17 CUDA_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES})
  # DeviceTopK needs CCCL 3.2, which may be newer than the toolkit's.
  set(SORTCL_CCCL_DIR "" CACHE PATH "The include folder of another CCCL, for the CUB peer")
  target_include_directories(peer-cub PRIVATE ${SORTCL_CCCL_DIR})
endif()
list(JOIN peers ", " peers)
message(STATUS "sort-cl: peers:         ${peers}")

add_subdirectory(large)

if(SORTCL_BUILD_TESTS AND SORTCL_TEST_PYTHON)
  add_test(NAME Bench.VerifiesAndReports
    COMMAND ${SORTCL_TEST_PYTHON} -m pytest -q -p no:cacheprovider tests/bench
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(Bench.VerifiesAndReports PROPERTIES ENVIRONMENT
    "PYTHONPATH=${PROJECT_SOURCE_DIR}/python;SORTCL_LIBRARY=$<TARGET_FILE:sort-cl>;SORTCL_BUILD_DIR=${PROJECT_BINARY_DIR}")
endif()
