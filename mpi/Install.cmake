# The library, with a pkg-config file and a CMake package of its own, so that the core's need no MPI.
include(CMakePackageConfigHelpers)

install(TARGETS sort-cl-mpi EXPORT sort-cl-mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

# MPI has no standard pkg-config name, so the file has the flags of the one that was built against.
list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_cflags)
list(JOIN mpi_cflags " " mpi_cflags)
list(JOIN MPI_C_LIBRARIES " " mpi_libs)
configure_file(sort-cl-mpi.pc.in sort-cl-mpi.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/sort-cl-mpi.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(mpi_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/sort-cl-mpi)
install(EXPORT sort-cl-mpi NAMESPACE sort-cl:: FILE sort-cl-mpi-targets.cmake
  DESTINATION ${mpi_package_dir})
write_basic_package_version_file(sort-cl-mpi-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES sort-cl-mpi-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/sort-cl-mpi-config-version.cmake
  DESTINATION ${mpi_package_dir})
