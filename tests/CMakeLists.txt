find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(sort-cl-tests ${test_sources})
target_include_directories(sort-cl-tests PRIVATE .)
target_link_libraries(sort-cl-tests PRIVATE sort-cl::sort-cl GTest::gmock GTest::gtest_main)
gtest_discover_tests(sort-cl-tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 900)
