include(GNUInstallDirs)

install(TARGETS sort-cl LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY include/sortcl DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

# The paths in sort-cl.pc are relative to the file, so the tree can be installed or moved anywhere.
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/sort-cl.pc.in sort-cl.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sort-cl.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
