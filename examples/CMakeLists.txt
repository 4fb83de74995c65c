add_executable(sort-cl-demo demo.cpp)
target_link_libraries(sort-cl-demo PRIVATE sort-cl::sort-cl)

add_executable(sort-cl-pick-tokens pick_tokens.c)
target_link_libraries(sort-cl-pick-tokens PRIVATE sort-cl::sort-cl m)
