add_executable(sort-cl-demo demo.cpp)
target_link_libraries(sort-cl-demo PRIVATE sort-cl::sort-cl)

add_executable(sort-cl-pick-tokens pick_tokens.c)
target_link_libraries(sort-cl-pick-tokens PRIVATE sort-cl::sort-cl m)

add_executable(sort-cl-bin-particles bin_particles.c)
target_link_libraries(sort-cl-bin-particles PRIVATE sort-cl::sort-cl)

add_executable(sort-cl-build-graph build_graph.c)
target_link_libraries(sort-cl-build-graph PRIVATE sort-cl::sort-cl)

add_executable(sort-cl-search-embeddings search_embeddings.cpp)
target_link_libraries(sort-cl-search-embeddings PRIVATE sort-cl::sort-cl)

add_executable(sort-cl-draw-splats draw_splats.cpp)
target_link_libraries(sort-cl-draw-splats PRIVATE sort-cl::sort-cl OpenCL::OpenCL)

if(SORTCL_BUILD_TESTS)
  add_test(NAME Examples.DrawSplats COMMAND sort-cl-draw-splats)
  add_test(NAME Examples.BinParticles COMMAND sort-cl-bin-particles)
  add_test(NAME Examples.BuildGraph COMMAND sort-cl-build-graph)
  add_test(NAME Examples.SearchEmbeddings COMMAND sort-cl-search-embeddings)

  # This file is too short for one vector of so many features.
  set(short_file ${CMAKE_CURRENT_LIST_FILE})
  add_test(NAME Examples.SearchEmbeddingsRefusesAWrongSize
    COMMAND sort-cl-search-embeddings 1000000 ${short_file} ${short_file})
  set_tests_properties(Examples.SearchEmbeddingsRefusesAWrongSize PROPERTIES
    PASS_REGULAR_EXPRESSION "must hold one or more whole vectors of 4000000 bytes")
endif()
