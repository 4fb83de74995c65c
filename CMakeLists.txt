cmake_minimum_required(VERSION 3.22)

# The public header holds the version.
file(STRINGS include/sortcl/sortcl.h version_lines REGEX "^#define SCL_VERSION_[A-Z]+ ")
string(REGEX MATCHALL "[0-9]+" version "${version_lines}")
list(JOIN version "." version)

project(sort-cl VERSION ${version} DESCRIPTION "Sorting and selection on any OpenCL device" LANGUAGES C CXX)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
if(SKBUILD)
  set(top_level OFF)  # pip wants the library alone
endif()
option(SORTCL_BUILD_TESTS "Build the tests" ${top_level})
option(SORTCL_BUILD_BENCH "Build the benchmark" ${top_level})
option(SORTCL_BUILD_EXAMPLES "Build the examples" ${top_level})
option(SORTCL_BUILD_TOOLS "Build sortcl-info" ${top_level})
option(SORTCL_WITH_HIGHWAY "Use Highway's vectors on CPUs, if it is found" ON)
option(SORTCL_WITH_TBB "Use oneTBB's threads, if it is found" ON)
option(SORTCL_WERROR "Treat warnings in the library as errors" OFF)
set(SORTCL_TEST_PYTHON "" CACHE FILEPATH "A Python with nanobind, for which to build and test the package")

if(top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Dependencies.cmake)
include(cmake/EmbedKernels.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/avx2_sort\\.cpp$")
sortcl_embed_kernels(embedded_kernels)
add_library(sort-cl SHARED ${sources} ${embedded_kernels})
add_library(sort-cl::sort-cl ALIAS sort-cl)
target_include_directories(sort-cl
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE src kernels)
target_link_libraries(sort-cl PRIVATE sortcl_dependencies)
set(warnings -Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${SORTCL_WERROR}>:-Werror>)
target_compile_options(sort-cl PRIVATE ${warnings})

include(cmake/Avx2Sort.cmake)

# Every engine must round alike.
target_compile_options(sort-cl PRIVATE -ffp-contract=off)

# It includes itself. Unless constants are merged, GCC copies Highway's tables to the stack.
set_source_files_properties(src/engine/host/vectors/dispatch.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fmerge-all-constants>)

# With nodelete, dlclose leaves the library in memory, where oneTBB's threads still need it.
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(sort-cl PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
set_target_properties(sort-cl PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION 0
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  LINK_DEPENDS ${exports})

if(SKBUILD)
  include(cmake/Wheel.cmake)
else()
  include(cmake/Install.cmake)
endif()

if(SKBUILD OR SORTCL_TEST_PYTHON)
  add_subdirectory(python)
endif()

if(SORTCL_BUILD_TESTS)
  enable_testing()
endif()
if(NOT SKBUILD)
  add_subdirectory(mpi)
endif()
if(SORTCL_BUILD_TOOLS)
  add_subdirectory(tools)
endif()
if(SORTCL_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(SORTCL_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(SORTCL_BUILD_TESTS)
  add_subdirectory(tests)
endif()
