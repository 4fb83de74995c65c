# A user's project, in C alone. It finds sort-cl installed, or fetches it from SORTCL_URL.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C)

if(SORTCL_URL)
  include(FetchContent)
  FetchContent_Declare(sort-cl GIT_REPOSITORY ${SORTCL_URL} GIT_TAG main)
  FetchContent_MakeAvailable(sort-cl)
else()
  find_package(sort-cl 0.1 REQUIRED)
endif()

add_executable(linked ../linked.c)
target_link_libraries(linked PRIVATE sort-cl::sort-cl)
