# Puts the library in the Python package. A wheel holds no links, so the file takes its SONAME.
install(PROGRAMS $<TARGET_FILE:sort-cl> DESTINATION sortcl RENAME libsort-cl.so.0)

# pip shows nothing of a build that succeeds, so the package itself warns of what it went without.
get_target_property(found sortcl_dependencies INTERFACE_COMPILE_DEFINITIONS)
set(features HIGHWAY TBB CLBLAST)
set(packages "libhwy-dev pkg-config" libtbb-dev libclblast-dev)
set(lacking "")
foreach(feature package IN ZIP_LISTS features packages)
  if(SORTCL_WITH_${feature} AND NOT found MATCHES "SORTCL_HAVE_${feature}")
    string(APPEND lacking " ${package}")
  endif()
endforeach()
if(lacking)
  set(advice "sortcl was built without libraries that make it faster. Install them (Debian:${lacking}), \
then install sortcl again with pip's --force-reinstall and --no-cache-dir.")
  message(WARNING "${advice}")
  file(WRITE ${PROJECT_BINARY_DIR}/lacking.txt "${advice}\n")
  install(FILES ${PROJECT_BINARY_DIR}/lacking.txt DESTINATION sortcl)
endif()
