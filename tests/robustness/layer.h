// An OpenCL layer that makes the driver fail, and counts what is held of it.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <sortcl/opencl.h>

#include <cstdint>

namespace test::layer {

// The steps that can fail.
enum Step : unsigned {
  kAllocation = 1,  // of a buffer
  kBuild = 2,
  kCommand = 4,  // anything else that makes an object, enqueues or waits
  kDriver = kAllocation | kBuild | kCommand,
  kRun = 8,  // of a kernel or a copy, whose failure shows only in its event
  kHostAllocation = 16,
};

struct Fault {
  unsigned steps = 0;
  cl_int error = CL_SUCCESS;
  bool lasts = false;  // all later ones of `steps` fail too
  int64_t after = 0;   // this many of them succeed first
};

// What failed first. `function` is null if nothing did.
struct Strike {
  const char* function = nullptr;
  Step step{};
};

// These hold for the calling thread.
void arm(const Fault& fault);
Strike disarm();

// For operator new. The driver's own allocations never fail.
bool fails_host_allocation();

// References to OpenCL objects that have not been released.
int64_t references();

// Of buffers other than pinned ones.
int64_t open_maps();

// From now on each source is built only once in `context`, so that a new scl_context is cheap.
void keep_programs(cl_context context);

}  // namespace test::layer
