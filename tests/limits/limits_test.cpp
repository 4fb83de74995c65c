// These run only under the layer: that it enforces its limits, and that the largest buffer is
// usable.
#include "limits/limits.h"

#define CL_TARGET_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include "support/checks.h"
#include "support/sort_checks.h"

namespace test {
namespace {

class Limited : public testing::Test {
 protected:
  void SetUp() override {
    if (std::getenv("SORTCL_TEST_LIMITS") == nullptr) GTEST_SKIP() << "no limits are imposed";
  }

  const Limits limits_;
};

TEST_F(Limited, WhatGoesBeyondALimitFails) {
  const cl::Context context(cl::Device::getDefault());
  const cl::CommandQueue queue(context);
  cl_int status = CL_SUCCESS;
  const cl::Buffer too_large(context, CL_MEM_READ_WRITE, limits_.buffer + 1, nullptr, &status);
  EXPECT_EQ(status, CL_INVALID_BUFFER_SIZE);

  const cl::Buffer buffer(context, CL_MEM_READ_WRITE, 8);
  queue.enqueueFillBuffer(buffer, cl_ulong{0}, 0, 8);
  const auto run = [&](const std::string& body, size_t threads = 1) {
    const cl::Program program(context, "kernel void k(global long* p) {" + body + "}");
    if (program.build("-cl-std=CL1.2 -w") != CL_SUCCESS) return CL_BUILD_PROGRAM_FAILURE;
    cl::Kernel kernel(program, "k");
    kernel.setArg(0, buffer);
    const cl_int launched = queue.enqueueNDRangeKernel(kernel, cl::NullRange, threads, threads);
    queue.finish();
    return launched;
  };
  const auto using_local = [](size_t bytes) {
    return "volatile local char a[" + std::to_string(bytes) + "]; a[*p] = 0; *p = a[*p];";
  };
  EXPECT_EQ(run("", limits_.kernel_group), CL_SUCCESS);
  EXPECT_EQ(run("", limits_.kernel_group + 1), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(run(using_local(limits_.local)), CL_SUCCESS);
  EXPECT_EQ(run(using_local(limits_.local + 1)), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(run("*p = (double)*p;") == CL_SUCCESS, limits_.fp64 != 0);
  EXPECT_EQ(run("atom_add(p, 1L);") == CL_SUCCESS, limits_.atomics64 != 0);
  EXPECT_NE(run("atomic_add(p, 1L);"), CL_SUCCESS);
}

TEST_F(Limited, TheLargestArrayCanBeUsed) {
  const Context context(kKernels);
  const auto most = int64_t(limits_.buffer / 4);
  Array out;
  const int64_t beyond = most + 1;
  EXPECT_TRUE(refused(scl_array_create(out.out(), context, nullptr, 1, &beyond, SCL_F32),
                      SCL_ERR_NO_MEMORY, std::to_string(limits_.buffer)));

  const Data keys = generate(SCL_F32, {most}, Fill::kSprinkled);
  const Data positions = sorted_positions(keys, {});
  const Array in(context, keys);
  ok(scl_sort(out.out(), in, 0, SCL_ASCENDING, 0));
  EXPECT_TRUE(same(out.read(), take_along(keys, positions, 0)));
  for (const int64_t k : {int64_t{10}, most / 4, most / 2}) {
    Array indices;
    ok(scl_topk(nullptr, indices.out(), in, k, 0, SCL_ASCENDING, 0));
    EXPECT_TRUE(same(indices.read(), slice_along(positions, 0, 0, k))) << k;
  }
}

TEST_F(Limited, HostDataMayBeLargerStill) {
  const Context context(kKernels);
  Data keys = generate(SCL_F32, {int64_t(limits_.buffer / 4 + 1000)}, Fill::kSprinkled);
  const Data sorted = sorted_copy(keys);
  ok(scl_large_sort(keys.bytes.data(), context, keys.bytes.data(), keys.size(), keys.type,
                    SCL_ASCENDING, 0, nullptr, nullptr));
  EXPECT_TRUE(same(keys, sorted));
}

}  // namespace
}  // namespace test
