include(CMakeFindDependencyMacro)
find_dependency(sort-cl HINTS ${CMAKE_CURRENT_LIST_DIR}/../sort-cl)

# FindMPI looks only for the languages that the project has enabled.
if(CMAKE_C_COMPILER_LOADED)
  set(sortcl_mpi_language C)
else()
  set(sortcl_mpi_language CXX)
endif()
find_dependency(MPI COMPONENTS ${sortcl_mpi_language})

if(NOT TARGET sort-cl::sort-cl-mpi)
  include(${CMAKE_CURRENT_LIST_DIR}/sort-cl-mpi-targets.cmake)
  target_link_libraries(sort-cl::sort-cl-mpi INTERFACE MPI::MPI_${sortcl_mpi_language})
endif()
