#include "ops/groups.h"

#include "ops/compact.h"
#include "ops/sort.h"
#include "ops/sorted.h"

namespace scl {

void encode_runs(GroupArrays& outputs, const Array& keys, const DType& index_type) {
  const Steps steps(keys.context);
  const Array dense = steps.dense(keys);
  Compaction heads(steps, Relation::kDiffers, dense);
  if (outputs.offsets) outputs.offsets = heads.offsets(index_type);
  if (outputs.values) outputs.values = heads.elements_of(dense);
  if (outputs.counts) outputs.counts = heads.lengths(index_type);
  heads.run();
}

// The origins are as narrow as can be, which makes the sort faster.
void find_unique(GroupArrays& outputs, const Array& keys, const DType& index_type) {
  const Steps steps(keys.context);
  const int64_t count = keys.shape().elements();
  const Array sorted = steps.make(*keys.type, count);
  std::optional<Array> origins;
  if (outputs.offsets || outputs.inverse) origins = steps.make(index_type_for(count), count);
  sort_along(SCL_ALL_DIMS, ascending_order(*keys.type), {keys, sorted, {}, origins});

  if (!origins && !outputs.counts) {
    outputs.values = head_keys(steps, Relation::kDiffers, sorted);
    return;
  }
  Compaction heads(steps, Relation::kDiffers, sorted);
  std::optional<Array> numbers;
  std::optional<Array> positions;
  // Searching keys that fit on chip takes less time than a scatter that misses the cache.
  const Tuning& tuning = keys.context->tuning();
  const bool searches = outputs.inverse && keys.context->runs_kernels() &&
                        outputs.inverse->bytes() >= tuning.windows_from &&
                        heads.count() <= tuning.search_top;
  std::optional<Array> distinct;
  if (searches || outputs.values) distinct = heads.elements_of(sorted);
  if (outputs.values) outputs.values = distinct;
  if (outputs.counts) outputs.counts = heads.lengths(index_type);
  if (outputs.inverse && !searches)
    heads.number_runs(numbers.emplace(steps.make(index_type, count)));
  if (outputs.offsets) positions = heads.positions(*origins->type);
  heads.run();
  if (outputs.offsets)
    outputs.offsets = steps.as_type(steps.gathered(*origins, *positions), index_type);
  if (numbers) steps.scatter(*outputs.inverse, *numbers, *origins);
  if (searches)
    search_sorted(*outputs.inverse, *distinct, keys, ascending_order(*keys.type), false);
}

}  // namespace scl
