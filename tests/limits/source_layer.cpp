// An OpenCL layer that builds nothing. It writes each program's source to the folder that
// SORTCL_TEST_SOURCES names, under a line with its options. scripts/compile-for-gpus uses it.
#include <cstdlib>
#include <fstream>

#include "support/layer.h"

namespace layer {
namespace {

// Each program is built as soon as it is made, on the same thread.
thread_local std::string last_source;

cl_program create_program(cl_context context, cl_uint count, const char** parts,
                          const size_t* lengths, cl_int* status) {
  last_source = joined_source(count, parts, lengths);
  const char* nothing = "kernel void nothing(void) {}";
  return below.clCreateProgramWithSource(context, 1, &nothing, nullptr, status);
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             void (*done)(cl_program, void*), void* user) {
  const std::string name = std::to_string(std::hash<std::string>()(options + last_source)) + ".cl";
  std::ofstream(std::getenv("SORTCL_TEST_SOURCES") + ('/' + name)) << "// " << options << '\n'
                                                                   << last_source;
  return below.clBuildProgram(program, count, devices, "", done, user);
}

}  // namespace

void replace_calls(cl_icd_dispatch& calls) {
  calls.clCreateProgramWithSource = create_program;
  calls.clBuildProgram = build;
}

}  // namespace layer
