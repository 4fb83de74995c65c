find_package(GTest CONFIG REQUIRED)

# The oracles are most of the host's time. Optimising the tests too would cost more than it saves.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(sort-cl-test-support STATIC ${support_sources})
target_include_directories(sort-cl-test-support PUBLIC .)
target_compile_options(sort-cl-test-support PRIVATE $<$<CONFIG:Release>:-O2>)
target_link_libraries(sort-cl-test-support PUBLIC sort-cl::sort-cl GTest::gmock)

# The tour is part of the suite, and also a program that is installed for sortcl-info --report.
file(GLOB tour_sources CONFIGURE_DEPENDS tour/*.cpp)
add_library(sort-cl-tour OBJECT ${tour_sources})
target_compile_definitions(sort-cl-tour PRIVATE SORTCL_KERNELS_DIR="${PROJECT_SOURCE_DIR}/kernels")
target_compile_options(sort-cl-tour PRIVATE $<$<CONFIG:Release>:-Og>)
target_link_libraries(sort-cl-tour PUBLIC sort-cl-test-support GTest::gtest_main)
if(TARGET sortcl-info)
  add_executable(sortcl-tour)
  target_link_libraries(sortcl-tour PRIVATE sort-cl-tour)
  get_target_property(rpath sortcl-info INSTALL_RPATH)
  set_target_properties(sortcl-tour PROPERTIES
    INSTALL_RPATH ${rpath} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
  install(TARGETS sortcl-tour OPTIONAL)
endif()

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(sort-cl-tests ${test_sources} ${PROJECT_SOURCE_DIR}/tools/pci_gpus.cpp)
target_include_directories(sort-cl-tests PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
target_compile_options(sort-cl-tests PRIVATE $<$<CONFIG:Release>:-Og>)
target_link_libraries(sort-cl-tests PRIVATE sort-cl-tour OpenCL::OpenCL)

if(TARGET sort-cl-avx2-sort)
  target_sources(sort-cl-tests PRIVATE host/avx2_sort_test.cpp)
  target_link_libraries(sort-cl-tests PRIVATE sort-cl-avx2-sort)
endif()

include(Families.cmake)

if(TARGET PkgConfig::HIGHWAY)
  target_sources(sort-cl-tests PRIVATE host/vector_targets.cpp)
  target_link_libraries(sort-cl-tests PRIVATE PkgConfig::HIGHWAY)
  foreach(target avx2 sse4 none)
    add_test(NAME Vectors.${target} COMMAND sort-cl-tests --gtest_filter=HostVectors.*)
    set_tests_properties(Vectors.${target} PROPERTIES ENVIRONMENT SORTCL_TEST_VECTORS=${target})
  endforeach()
endif()

add_subdirectory(consumers)
add_subdirectory(cuda)
add_subdirectory(interop)
add_subdirectory(limits)
add_subdirectory(python)
add_subdirectory(robustness)

# With an empty folder of drivers, the loader finds no platform and the host must serve alone.
set(no_platforms ${CMAKE_CURRENT_BINARY_DIR}/no-platforms)
file(MAKE_DIRECTORY ${no_platforms})
add_test(NAME NoOpenCl.HostServesAlone
  COMMAND sort-cl-tests --gtest_filter=Devices.*:DefaultContext.*:Environment.*:Traps.*/host)
set_tests_properties(NoOpenCl.HostServesAlone PROPERTIES
  ENVIRONMENT "OCL_ICD_VENDORS=${no_platforms};SORTCL_DEVICE=")

if(TARGET sort-cl-demo)
  add_test(NAME Examples.Demo COMMAND sort-cl-demo 1000000)
  add_test(NAME Examples.PickTokens COMMAND sort-cl-pick-tokens)
endif()
