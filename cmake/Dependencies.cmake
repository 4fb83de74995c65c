# Gathers what the library links into the target sortcl_dependencies, and says what was found.

add_library(sortcl_dependencies INTERFACE)

find_package(Threads REQUIRED)
find_package(OpenCL)
find_path(SORTCL_CLHPP_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS})
if(NOT OpenCL_FOUND OR NOT SORTCL_CLHPP_DIR)
  message(FATAL_ERROR "sort-cl needs the OpenCL loader and its C++ header "
                      "(Debian: ocl-icd-opencl-dev opencl-clhpp-headers)")
endif()
target_include_directories(sortcl_dependencies SYSTEM INTERFACE ${SORTCL_CLHPP_DIR})
target_link_libraries(sortcl_dependencies INTERFACE OpenCL::OpenCL Threads::Threads)

set(vector_sort "std::sort (for Highway, Debian: libhwy-dev)")
if(SORTCL_WITH_HIGHWAY)
  # Older releases have no CMake package, or one without vqsort.
  find_package(PkgConfig QUIET)
  if(PkgConfig_FOUND)
    pkg_check_modules(HIGHWAY QUIET IMPORTED_TARGET libhwy-contrib>=1.0 libhwy)
  endif()
  if(HIGHWAY_FOUND)
    set(vector_sort "Highway ${HIGHWAY_libhwy_VERSION}")
    target_link_libraries(sortcl_dependencies INTERFACE PkgConfig::HIGHWAY)
    target_compile_definitions(sortcl_dependencies INTERFACE SORTCL_HAVE_HIGHWAY=1)
  endif()
endif()

set(threads "std::thread (for oneTBB, Debian: libtbb-dev)")
if(SORTCL_WITH_TBB)
  find_package(TBB 2021 CONFIG QUIET)
  if(TBB_FOUND)
    set(threads "oneTBB ${TBB_VERSION}")
    target_link_libraries(sortcl_dependencies INTERFACE TBB::tbb)
    target_compile_definitions(sortcl_dependencies INTERFACE SORTCL_HAVE_TBB=1)
  endif()
endif()

message(STATUS "sort-cl: OpenCL loader: ${OpenCL_LIBRARY}")
message(STATUS "sort-cl: CPU sorting:   ${vector_sort}")
message(STATUS "sort-cl: CPU threads:   ${threads}")
