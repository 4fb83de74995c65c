// What the threads of a subgroup can do together. A subgroup is up to 32 adjacent threads that the
// device runs as one: a warp, or all or part of a wavefront or of OpenCL's sub-group. Where the
// device has no such functions it is just a way to divide work, with no lockstep assumed.
//   SUBGROUP_WIDTH   the device runs at least this many threads as one
//   SUBGROUP_API     whose functions to use, or 0
//   SUBGROUP_BALLOT  whether they include a ballot
//   REQUIRE_WIDTH    whether a kernel must ask for that width
//
// Every thread of the group calls each function. Without HAS_SHUFFLE or HAS_BALLOT there is only
// the barrier, and the callers have twins that go through local memory.
#pragma once

#include "common/common.cl"

#define API_KHRONOS 1
#define API_INTEL 2
#define API_AMD 3

#define SUBGROUP_SIZE MIN(MIN(THREADS, SUBGROUP_WIDTH), FULL_SUBGROUP)
#define SUBGROUPS (THREADS / SUBGROUP_SIZE)
#define SUBGROUP (THREAD / SUBGROUP_SIZE)
#define LANE (THREAD % SUBGROUP_SIZE)
#define ALL_LANES (~0u >> (32 - SUBGROUP_SIZE))

#define USE_PTX (ALLOW_PTX && THREADS >= 32)
#define HAS_SHUFFLE (USE_PTX || SUBGROUP_API != 0)
#define HAS_BALLOT (USE_PTX || SUBGROUP_BALLOT)

// Each part below defines what it can of these:
//   SUBGROUP_BARRIER()           orders the subgroup's uses of local memory
//   subgroup_shuffle(x, lane)    that lane's x
//   subgroup_agreeing(x)         a bit for each lane whose x is 0 if and only if this one's is
//   subgroup_inclusive_sum(x)    the sum up to this lane
//   SUBGROUP_FOLD(x, ptx, join)  sets x to the fold of all lanes, by PTX's operation or a function
#if USE_PTX

#define SUBGROUP_BARRIER() __asm__ volatile("bar.warp.sync -1;" ::: "memory")
#define SUBGROUP_FOLD(x, ptx, join) __asm__ volatile("redux.sync." ptx " %0, %0, -1;" : "+r"(x))

INLINE uint subgroup_shuffle(uint x, uint lane) {
  __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(x) : "r"(lane));
  return x;
}

INLINE uint subgroup_agreeing(uint x) {
  uint lanes;
  __asm__ volatile(
      "{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1;"
      "  @!p not.b32 %0, %0; }"
      : "=r"(lanes)
      : "r"(x));
  return lanes;
}

INLINE uint subgroup_inclusive_sum(uint x) {
  UNROLL for (uint distance = 1; distance < 32; distance *= 2) {
    __asm__ volatile(
        "{ .reg .u32 y; .reg .pred p; shfl.sync.up.b32 y|p, %0, %1, 0, -1; @p add.u32 %0, %0, y; }"
        : "+r"(x)
        : "r"(distance));
  }
  return x;
}

#elif SUBGROUP_API != 0

// The device's own subgroup may hold several of ours. DEVICE_LANE is a thread's place in it.
#if SUBGROUP_API == API_AMD
#define SUBGROUP_BARRIER()                                 \
  do {                                                     \
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront"); \
    __builtin_amdgcn_wave_barrier();                       \
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront"); \
  } while (0)
#define DEVICE_LANE __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0))
#define DEVICE_SHUFFLE(x, lane) __builtin_amdgcn_ds_bpermute(4 * (lane), x)
#define DEVICE_BALLOT(x) as_uint4((ulong2)(__builtin_amdgcn_uicmp(x, 0, 33 /* differs */), 0))
#else
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
#define SUBGROUP_BARRIER() sub_group_barrier(CLK_LOCAL_MEM_FENCE)
#define DEVICE_LANE get_sub_group_local_id()
#define DEVICE_BALLOT(x) sub_group_ballot((x) != 0)
#if SUBGROUP_API == API_INTEL
#define DEVICE_SHUFFLE intel_sub_group_shuffle
#else
#define DEVICE_SHUFFLE sub_group_shuffle
#endif
#endif

#define FIRST_DEVICE_LANE (DEVICE_LANE & -SUBGROUP_SIZE)

#define SUBGROUP_FOLD(x, ptx, join)                                   \
  UNROLL_BARRIERS for (uint bit = 1; bit < SUBGROUP_SIZE; bit *= 2) { \
    const uint other = subgroup_shuffle(x, LANE ^ bit);               \
    x = join(x, other);                                               \
  }

INLINE uint subgroup_shuffle(uint x, uint lane) {
  return DEVICE_SHUFFLE(x, FIRST_DEVICE_LANE + lane);
}

#if SUBGROUP_BALLOT
INLINE uint subgroup_agreeing(uint x) {
  const uint4 all = DEVICE_BALLOT(x);
  const uint first = FIRST_DEVICE_LANE;
  const uint2 pair = SUBGROUP_API == API_AMD || first < 64 ? all.lo : all.hi;
  const uint set = (first & 32 ? pair.y : pair.x) >> first % 32;
  return (x != 0 ? set : ~set) & ALL_LANES;
}
#endif

INLINE uint subgroup_inclusive_sum(uint x) {
#if SUBGROUP_API == API_AMD
  UNROLL_BARRIERS for (uint distance = 1; distance < SUBGROUP_SIZE; distance *= 2) {
    const uint lower = subgroup_shuffle(x, (LANE - distance) % SUBGROUP_SIZE);
    x += LANE >= distance ? lower : 0;
  }
  return x;
#else
  const uint sum = sub_group_scan_inclusive_add(x);
  return sum - subgroup_shuffle(sum - x, 0);
#endif
}

#else

#define SUBGROUP_BARRIER() LOCAL_BARRIER()

#endif

#define JOIN_ADD(a, b) ((a) + (b))
#define JOIN_OR(a, b) ((a) | (b))

#if HAS_SHUFFLE
INLINE uint subgroup_sum(uint x) {
  SUBGROUP_FOLD(x, "add.u32", JOIN_ADD);
  return x;
}
#endif
