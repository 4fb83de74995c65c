find_package(GTest CONFIG REQUIRED)

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(sort-cl-tests ${test_sources})
target_include_directories(sort-cl-tests PRIVATE .)
# More would take longer to compile than it saves.
target_compile_options(sort-cl-tests PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(sort-cl-tests PRIVATE sort-cl::sort-cl GTest::gmock GTest::gtest_main)

# PoCL takes seconds to start compiling, and more for each kernel. So the tests that need the same
# kernels run in one process. The last family is whatever the others leave.
set(families forced_sorts default forced_selections composites variants)
set(default "*/kernels:Barriers.*")
set(forced_sorts "*/bitonic:*/partition:*/overflow:*/radix:Overflow.*:ForcedPaths.*")
set(forced_selections "*/rounds:*/misled:SelectPaths.*")
set(composites "*/composite")
set(variants "*Variants.*")
set(rest "-")
foreach(family IN LISTS families)
  string(APPEND rest "${${family}}:")
endforeach()
foreach(family IN LISTS families ITEMS rest)
  add_test(NAME Suite.${family} COMMAND sort-cl-tests --gtest_filter=${${family}})
endforeach()

add_subdirectory(consumers)
add_subdirectory(interop)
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
if(TARGET sort-cl-bench)
  add_test(NAME Bench.VerifiesAndReports
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consumers/check_bench $<TARGET_FILE:sort-cl-bench>)
endif()
