add_executable(sortcl-info info.cpp pci_gpus.cpp report.cpp)
target_link_libraries(sortcl-info PRIVATE sort-cl::sort-cl)

file(RELATIVE_PATH to_libdir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(sortcl-info PROPERTIES INSTALL_RPATH "$ORIGIN/${to_libdir}")
install(TARGETS sortcl-info OPTIONAL)
