#include "large/large.h"

#include <algorithm>

#include "api/checks.h"
#include "api/guard.h"

using namespace scl;

namespace {

constexpr scl_flags kLargeFlags = SCL_UNSTABLE | SCL_NAN_LAST;

struct HostOperand {
  const void* data;
  const char* name;
  int64_t bytes;
};

const DType& require_named_dtype(const scl_dtype& type, const char* name) {
  if (raw_value(type) < 0 || find_dtype(type) == nullptr) refuse_enum(type, name, "scl_dtype");
  return dtype(type);
}

const DType& require_key_dtype(const scl_dtype& type, const char* name) {
  const DType& found = require_named_dtype(type, name);
  if (found.kind == Kind::kComplex) {
    fail(SCL_ERR_TYPE, name, " is ", found.name, ", and complex numbers have no order");
  }
  return found;
}

void require_host_count(int64_t count) {
  if (count < 0) fail(SCL_ERR_SHAPE, "count is ", count, ", which is negative");
  if (count > INT64_MAX / 32) fail(SCL_ERR_SHAPE, "count is ", count, ", whose size overflows");
}

void require_data(const HostOperand& operand) {
  if (operand.bytes > 0 && operand.data == nullptr) {
    fail(SCL_ERR_ARGUMENT, operand.name, " is NULL");
  }
}

void require_apart(const HostOperand& a, const HostOperand& b, const char* hint = "") {
  const auto first = reinterpret_cast<uintptr_t>(a.data);
  const auto second = reinterpret_cast<uintptr_t>(b.data);
  if (a.bytes == 0 || b.bytes == 0) return;
  if (first < second ? second - first < uint64_t(a.bytes) : first - second < uint64_t(b.bytes)) {
    fail(SCL_ERR_ARGUMENT, a.name, " shares bytes with ", b.name, hint);
  }
}

large::Column require_column(const DType& type, const HostOperand& in, const HostOperand& out) {
  require_data(in);
  require_data(out);
  if (out.data != in.data) require_apart(out, in, " without being exactly it");
  return {&type, static_cast<const std::byte*>(in.data),
          static_cast<std::byte*>(const_cast<void*>(out.data))};
}

// The work reports shares below 1, and this adds the first report and the last.
template <class Work>
void run_with_progress(scl_progress_function function, void* user, const Work& work) {
  double reached = 0;
  const large::Progress progress = [&](double done) {
    reached = std::clamp(done, reached, 0.999);
    if (function != nullptr && function(reached, user) != 0) {
      fail(SCL_ERR_CANCELLED, "progress cancelled the call at ", int(100 * reached), "%");
    }
  };
  progress(0);
  work(progress);
  if (function != nullptr) function(1, user);
}

}  // namespace

scl_status scl_large_sort(void* out, scl_context context, const void* in, int64_t count,
                          scl_dtype type, scl_order order, scl_flags flags,
                          scl_progress_function progress, void* user) {
  return guard(__func__, [&] {
    require_flags(flags, kLargeFlags);
    require_host_count(count);
    const DType& key_type = require_key_dtype(type, "type");
    const KeyOrder key_order = require_order(order, flags, key_type);
    const int64_t bytes = count * key_type.bytes;
    const large::Column keys = require_column(key_type, {in, "in", bytes}, {out, "out", bytes});
    const auto self = require_context(context);
    run_with_progress(progress, user, [&](const large::Progress& report) {
      if (count > 0) large::sort(self, key_order, {keys}, count, report);
    });
  });
}

scl_status scl_large_sort_by_key(void* keys_out, void* values_out, scl_context context,
                                 const void* keys, const void* values, int64_t count,
                                 scl_dtype key_type, scl_dtype value_type, scl_order order,
                                 scl_flags flags, scl_progress_function progress, void* user) {
  return guard(__func__, [&] {
    require_flags(flags, kLargeFlags);
    require_host_count(count);
    const DType& of_keys = require_key_dtype(key_type, "key_type");
    const DType& of_values = require_named_dtype(value_type, "value_type");
    const KeyOrder key_order = require_order(order, flags, of_keys);
    const HostOperand old_keys{keys, "keys", count * of_keys.bytes};
    const HostOperand new_keys{keys_out, "keys_out", old_keys.bytes};
    const HostOperand old_values{values, "values", count * of_values.bytes};
    const HostOperand new_values{values_out, "values_out", old_values.bytes};
    const std::vector<large::Column> columns = {require_column(of_keys, old_keys, new_keys),
                                                require_column(of_values, old_values, new_values)};
    require_apart(new_keys, old_values);
    require_apart(new_values, old_keys);
    require_apart(new_values, new_keys);
    if (count > 0 && (keys_out == keys) != (values_out == values)) {
      fail(SCL_ERR_ARGUMENT, "only one of keys_out and values_out is in place, so a call that ",
           "stopped would part the values from their keys");
    }
    const auto self = require_context(context);
    run_with_progress(progress, user, [&](const large::Progress& report) {
      if (count > 0) large::sort(self, key_order, columns, count, report);
    });
  });
}

scl_status scl_large_topk(void* values, int64_t* indices, scl_context context, const void* in,
                          int64_t count, scl_dtype type, int64_t k, scl_order order,
                          scl_flags flags, scl_progress_function progress, void* user) {
  return guard(__func__, [&] {
    require_flags(flags, kLargeFlags | SCL_UNSORTED | SCL_INDEX_64);
    require_host_count(count);
    const DType& key_type = require_key_dtype(type, "type");
    const KeyOrder key_order = require_order(order, flags, key_type);
    if (k < 0) fail(SCL_ERR_ARGUMENT, "k is ", k, ", which is negative");
    k = std::min(k, count);
    if (k > 0 && values == nullptr && indices == nullptr) {
      fail(SCL_ERR_ARGUMENT, "values and indices are NULL, so no output is wanted");
    }
    const HostOperand keys{in, "in", count * key_type.bytes};
    const HostOperand best{values, "values", values != nullptr ? k * key_type.bytes : 0};
    const HostOperand places{indices, "indices", indices != nullptr ? k * 8 : 0};
    require_apart(best, keys);
    require_apart(places, keys);
    require_apart(places, best);
    const large::Column column = require_column(key_type, keys, best);
    const auto self = require_context(context);
    run_with_progress(progress, user, [&](const large::Progress& report) {
      if (k == 0) return;
      large::topk(self, key_order, column, count, k, reinterpret_cast<std::byte*>(indices), report);
    });
  });
}
