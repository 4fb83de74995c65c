// Every engine and path, forced where dispatch would not pick it for a small input.
#pragma once

#include "support/api.h"

namespace test {

inline const Setup kHost{"host", Setup::kHost, ""};
inline const Setup kMappedHost{"mapped_host", Setup::kMappedHost, ""};
inline const Setup kHostShared{"host_shared", Setup::kHost,
                               "host_shared_line=1,host_two_way_threads=0"};
inline const Setup kHostTwoWay{"host_two_way", Setup::kHost,
                               "host_shared_line=1,host_two_way_threads=1000000"};
inline const Setup kHostWide{"host_wide", Setup::kHost, "position_bytes=8"};

inline const Setup kKernels{"kernels", Setup::kKernels, ""};

inline const std::string kRadixTuning =
    "rank_keys=0,short_line=0,counting_from=1000000000000,sample_sort_from=1000000000000,"
    "radix_threads=64,radix_tile=256,radix_groups=2";
inline const Setup kRadix{"radix", Setup::kKernels, kRadixTuning};

// Buckets average 128 words, so there is one level up to 2048 words and two up to 19584.
inline const std::string kSampleSortTuning =
    "short_line=0,max_fan=16,split_threads=32,split_tile=128,bucket_threads=32,bucket_slots=256,"
    "bucket_bins=256,plan_threads=32,bucket_percent=50,radix_threads=64,radix_tile=256,"
    "rank_keys=0,wide_tile=0";
inline const Setup kSampleSort{"sample_sort", Setup::kKernels, kSampleSortTuning};

// Buckets are made several times too large for the bucket sort.
inline const Setup kOverflow{"overflow", Setup::kKernels,
                             kSampleSortTuning + ",bucket_percent=550"};

// One size of group for all short lines, and the forced paths for longer ones.
inline const Setup kBitonic{"bitonic", Setup::kKernels,
                            kSampleSortTuning + ",short_line=8192,short_slots=8192"};

// Small slots give lines of a few thousand keys several rounds, and make k = 129 a large window.
inline const std::string kSelectTuning =
    kSampleSortTuning +
    ",by_blocks=0,select_from=64,select_slots=256,select_lone_slots=256,select_counted=100000,"
    "select_threads=32,select_lone_threads=32,filter_threads=32,filter_items=4";
inline const Setup kRounds{"rounds", Setup::kKernels, kSelectTuning};

// With no margin, half of all bounds miss and half of all lists overflow.
inline const Setup kMisled{"misled", Setup::kKernels,
                           kSelectTuning + ",select_margin=0,select_counted=0,f64=0"};

// Selection by blocks and sampling, with many blocks and tiles for a few thousand keys.
inline const std::string kBlockTuning =
    "row_slots=256,row_threads=32,minima_threads=32,pass_threads=32,pass_items=4";
inline const Setup kBlocks{"blocks", Setup::kKernels,
                           kRadixTuning + "," + kBlockTuning + ",by_blocks=2,crowd_from=1000000"};

// Lines have more blocks than a group holds, so another top-k chooses among them.
inline const Setup kNestedBlocks{"nested_blocks", Setup::kKernels,
                                 kBlocks.tuning + ",most_reread=1,blocks_percent=2000"};

// A larger k takes its bound from a sample, which with no margin misleads half of the time.
inline const Setup kSampledBlocks{"sampled_blocks", Setup::kKernels,
                                  kBlocks.tuning + ",crowd_from=0,select_margin=0"};

// For the operations that are made of several primitives. Small trees and tiles give searches
// several levels and GEMMs several tiles. The radix sort is the quickest to compile.
inline const Setup kComposite{"composite", Setup::kKernels,
                              kSelectTuning + "," + kRadixTuning + "," + kBlockTuning +
                                  ",specialises=0,search_tree_from=100,search_top=16,search_"
                                  "threads=32,reduce_threads=64,"
                                  "nearest_gemm_from=0,nearest_tile_bytes=200000,nearest_spare=3"};

// Other devices' limits.
inline const Setup kPortable{"portable", Setup::kKernels,
                             "portable=1,local_bytes=32768,largest_group=256"};
inline const Setup kGroupsOf1{"groups_of_1", Setup::kKernels, "largest_group=1,local_bytes=16384"};

inline bool has_gpu() {
  int gpu = 0;
  return scl_device_find(&gpu, "gpu") == SCL_SUCCESS;
}

// Whether a test of many types gives each all of its inputs. Kernels on a CPU take too long.
inline bool is_thorough(const Setup& setup) {
  return setup.engine != Setup::kKernels || has_gpu() ||
         std::getenv("SORTCL_TEST_THOROUGH") != nullptr;
}

// For tests of many types. Each costs PoCL seconds of compiling for each tuning, so only a GPU also
// runs them under the default.
inline std::vector<Setup> with_default_on_a_gpu(std::vector<Setup> setups) {
  if (has_gpu()) setups.push_back(kKernels);
  return setups;
}

inline std::vector<Setup> sort_paths() {
  return with_default_on_a_gpu(
      {kHost, kMappedHost, kHostShared, kHostTwoWay, kBitonic, kRadix, kSampleSort, kOverflow});
}

inline std::vector<Setup> select_paths() {
  return with_default_on_a_gpu({kHost, kMappedHost, kHostShared, kRounds, kMisled, kBlocks});
}

inline std::vector<Setup> composite_setups() {
  return with_default_on_a_gpu({kHost, kMappedHost, kComposite});
}

#define ENGINES test::kHost, test::kMappedHost, test::kKernels

}  // namespace test
