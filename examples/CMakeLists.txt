add_executable(sort-cl-demo demo.cpp)
target_link_libraries(sort-cl-demo PRIVATE sort-cl::sort-cl)
