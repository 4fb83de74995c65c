option(SORTCL_BENCH_CUB "Build the CUB peer, which takes minutes, if there is a CUDA compiler" ON)

find_package(CLI11 CONFIG QUIET)
find_package(nlohmann_json CONFIG QUIET)
if(NOT CLI11_FOUND OR NOT nlohmann_json_FOUND)
  message(STATUS "sort-cl: benchmark:     not built (Debian: libcli11-dev nlohmann-json3-dev)")
  return()
endif()

# What every benchmark program needs to generate and verify data.
add_library(bench-data STATIC verify.cpp workload.cpp)
target_include_directories(bench-data PUBLIC .)
target_link_libraries(bench-data PUBLIC sort-cl::sort-cl)
target_compile_options(bench-data PUBLIC
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;$<$<BOOL:${SORTCL_WERROR}>:-Werror>>")

# Only to do that sooner.
find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  target_link_libraries(bench-data PUBLIC OpenMP::OpenMP_CXX)
else()
  target_compile_options(bench-data PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-Wno-unknown-pragmas>)
endif()

add_subdirectory(large)

add_executable(sort-cl-bench
  copy_rate.cpp main.cpp report.cpp sortcl_contender.cpp std_contender.cpp)
target_link_libraries(sort-cl-bench PRIVATE
  bench-data CLI11::CLI11 nlohmann_json::nlohmann_json OpenCL::OpenCL)
set(peers "std::sort")

find_path(SORTCL_BOOST_DIR boost/compute.hpp)
if(SORTCL_BOOST_DIR)
  target_sources(sort-cl-bench PRIVATE boost_contender.cpp)
  target_include_directories(sort-cl-bench SYSTEM PRIVATE ${SORTCL_BOOST_DIR})
  target_compile_definitions(sort-cl-bench PRIVATE BENCH_HAVE_BOOST=1)
  string(APPEND peers ", Boost.Compute")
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
  target_sources(sort-cl-bench PRIVATE cub_calls.cu cub_contender.cu)
  set_target_properties(sort-cl-bench PROPERTIES
    CUDA_STANDARD 17 CUDA_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES})
  target_compile_definitions(sort-cl-bench PRIVATE BENCH_HAVE_CUB=1)
  string(APPEND peers ", CUB")

  # For bench/operations. DeviceTopK needs CCCL 3.2, which may be newer than the toolkit's.
  set(SORTCL_CCCL_DIR "" CACHE PATH "The include folder of another CCCL, for the top-k peer")
  add_library(cub-peer SHARED operations/cub_peer.cu operations/cub_sorts.cu)
  target_include_directories(cub-peer PRIVATE ${SORTCL_CCCL_DIR})
  set_target_properties(cub-peer PROPERTIES
    CUDA_STANDARD 17 CUDA_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES})
  add_dependencies(sort-cl-bench cub-peer)
endif()
message(STATUS "sort-cl: peers:         ${peers}")
