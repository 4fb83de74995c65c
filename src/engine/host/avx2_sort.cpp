// hwy::DisableTargets would do the same, but also to every other user of Highway in the process.
#include "engine/host/avx2_sort.h"

#define HWY_BASELINE_TARGETS HWY_AVX2
#define HWY_COMPILE_ONLY_STATIC
#include <hwy/contrib/sort/traits-inl.h>
#include <hwy/contrib/sort/vqsort-inl.h>

namespace scl::host {

HWY_BEFORE_NAMESPACE();  // lets what follows use AVX2
namespace {

void run_vqsort(uint32_t* words, size_t count) {
  namespace avx2 = hwy::N_AVX2;
  using Order = avx2::detail::TraitsLane<avx2::detail::OrderAscending<uint32_t>>;
  HWY_ALIGN uint32_t scratch[hwy::SortConstants::BufNum<uint32_t>(HWY_LANES(uint32_t))];
  avx2::Sort(avx2::SortTag<uint32_t>(), avx2::detail::SharedTraits<Order>(), words, count, scratch);
}

}  // namespace
HWY_AFTER_NAMESPACE();

void sort_with_avx2(uint32_t* words, size_t count) { run_vqsort(words, count); }

}  // namespace scl::host
