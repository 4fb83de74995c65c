include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS sort-cl EXPORT sort-cl
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/sortcl DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

# The paths in sort-cl.pc are relative to the file, so the tree can be installed or moved anywhere.
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/sort-cl.pc.in sort-cl.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sort-cl.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The library's own dependencies are private, so its package has nothing else to find.
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/sort-cl)
install(EXPORT sort-cl NAMESPACE sort-cl:: FILE sort-cl-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(sort-cl-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/sort-cl-config-version.cmake DESTINATION ${package_dir})

if(top_level)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The sort-cl maintainers")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libs)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The library, its headers and sortcl-info.")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "opencl-icd, opencl-c-headers")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  include(CPack)
endif()
