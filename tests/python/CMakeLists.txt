if(SORTCL_TEST_PYTHON)
  add_test(NAME Python.Package
    COMMAND ${SORTCL_TEST_PYTHON} -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Python.Package PROPERTIES
    ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/python;SORTCL_LIBRARY=$<TARGET_FILE:sort-cl>")
else()
  message(STATUS "sort-cl: the Python tests are left out, as SORTCL_TEST_PYTHON is not set")
endif()
