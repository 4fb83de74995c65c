add_test(NAME Install.PkgConfigAndDlopen
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_install ${PROJECT_BINARY_DIR})
set_tests_properties(Install.PkgConfigAndDlopen PROPERTIES
  ENVIRONMENT "CMAKE=${CMAKE_COMMAND};CC=${CMAKE_C_COMPILER}")
