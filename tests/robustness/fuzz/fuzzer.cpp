// A libFuzzer target. Its input is a sequence of calls, good and bad, on the host engine. It keeps
// its own copy of every array, judges each result, and checks that nothing else has changed.
#include <deque>
#include <iostream>
#include <set>

#include "robustness/fuzz/judge.h"

namespace test {
namespace {

constexpr int64_t kMostElements = 1000;

Dims dense_strides(const Dims& dims) {
  Dims strides{1};
  for (size_t d = 1; d < dims.size(); ++d)
    strides.push_back(strides.back() * std::max<int64_t>(dims[d - 1], 1));
  return strides;
}

// A handle, and what it should hold. Views share `storage`.
struct Item {
  Data read() const { return gather_view(*storage, offset, dims, strides); }
  void write(const Data& data) const { *storage = scatter_view(*storage, offset, strides, data); }

  // Not counting dims of 0, so that the oracles' loops stay short.
  bool is_small() const {
    double size = 1;
    for (const int64_t dim : dims) size *= double(std::max<int64_t>(dim, 1));
    return size <= kMostElements;
  }

  scl_array handle = nullptr;
  std::shared_ptr<Data> storage;  // null once it is released
  int64_t offset = 0;
  Dims dims, strides;
};

class Session {
 public:
  Session(const uint8_t* bytes, size_t size, const Context (&contexts)[2])
      : input_(reinterpret_cast<const char*>(bytes), size), contexts_(contexts) {
    for (const Context& context : contexts) {
      ok(scl_context_trim(context));
      ok(scl_context_set_memory_limit(context, 1 << 20));
    }
  }

  void run() {
    for (int step = 0; step < 10; ++step) {
      switch (below(12)) {
        case 0: add(any_data(any_dims()), contexts_[one_in(8) ? 1 : 0]); break;
        case 1: view(); break;
        case 2: write(); break;
        case 3: release(any_item()); break;
        case 4:
          ok(scl_context_set_memory_limit(contexts_[0], one_in(2) ? 1 << 20 : below(256) * 64));
          break;
        default: operate();
      }
    }
    for (const Item& item : items_) check(item);
    for (Item& item : items_) release(item);
    for (const Context& context : contexts_)
      require(context.memory(SCL_MEMORY_IN_USE) == 0, "no leak");
  }

 private:
  template <class Verdict>
  void require(const Verdict& verdict, const char* what) const {
    if (verdict) return;
    std::cerr << "After " << calling_ << ", expected " << what << ". "
              << testing::AssertionResult(verdict).message()
              << "\nThe last error: " << scl_last_error() << '\n';
    std::abort();
  }

  // Whether the call succeeded. Otherwise it must have been a plain refusal.
  bool succeeded(scl_status status) const {
    if (status == SCL_SUCCESS) return true;
    require(status == SCL_ERR_NO_MEMORY || (status >= SCL_ERR_ARGUMENT && status <= SCL_ERR_TYPE),
            "a refusal");
    require(refused(status, status, calling_ + ": "), "the function's name");
    return false;
  }

  // Each choice takes a byte. Beyond the input they are random, so a short one makes many calls
  // too.
  int64_t below(int64_t limit) {
    if (input_.empty() || limit > 256) return int64_t(random_()) % limit;
    const auto byte = uint8_t(input_.front());
    input_.remove_prefix(1);
    return byte % limit;
  }
  bool one_in(int64_t odds) { return below(odds) == odds - 1; }
  int64_t any_number(int64_t limit) {
    constexpr int64_t kExtremes[] = {INT32_MAX, 1LL << 32, 1LL << 58, INT64_MAX, INT64_MIN};
    if (!one_in(8)) return below(limit);
    return one_in(2) ? -1 - below(limit) : kExtremes[below(5)];
  }

  Dims any_dims() {
    Dims dims{below(70)};
    while (dims.size() < 3 && one_in(2)) dims.insert(dims.begin() + below(2), below(4));
    return dims;
  }

  scl_dtype any_type() {
    return one_in(8) ? (one_in(2) ? SCL_C32 : SCL_C64) : kKeyTypes[below(13)];
  }

  Data any_data(const Dims& dims, std::optional<scl_dtype> type = {}) {
    constexpr Fill kFills[] = {Fill::kSixteenValues, Fill::kUniformBits, Fill::kExtremes,
                               Fill::kZipf};
    const Fill fill = kFills[below(4)];
    return generate(type ? *type : any_type(), dims, fill, below(256));
  }

  Item& any_item() { return items_[items_.size() - 1 - below(int64_t(items_.size()))]; }

  Item& adopt(scl_array handle, const Data& data) {
    return items_.emplace_back(
        Item{handle, std::make_shared<Data>(data), 0, data.dims, dense_strides(data.dims)});
  }

  Item& add(const Data& data, scl_context context) {
    calling_ = "scl_array_create";
    scl_array handle = nullptr;
    return succeeded(scl_array_create(&handle, context, data.bytes.data(), int(data.dims.size()),
                                      data.dims.data(), data.type))
               ? adopt(handle, data)
               : items_.front();
  }

  // Perhaps as a view that runs backwards.
  Item& add_operand(const Data& data) {
    Item& base = add(data, contexts_[0]);
    if (base.storage == nullptr || data.size() == 0 || !one_in(3)) return base;
    Item reversed = base;
    reversed.offset = data.size() - 1;
    for (int64_t& stride : reversed.strides) stride = -stride;
    ok(scl_array_view(&reversed.handle, base.handle, reversed.offset, int(data.dims.size()),
                      data.dims.data(), reversed.strides.data()));
    if (scl_array_write(reversed.handle, data.bytes.data(), data.bytes.size()) == SCL_SUCCESS)
      reversed.write(data);
    return items_.emplace_back(reversed);
  }

  void view() {
    const Item& base = any_item();
    Item made{nullptr, base.storage, any_number(40), Dims(1 + below(3)), {}};
    __int128 first = __int128{base.offset} + made.offset;
    __int128 last = first;
    for (int64_t& dim : made.dims) {
      dim = any_number(10);
      made.strides.push_back(any_number(10));
      const __int128 span = __int128{std::max<int64_t>(dim, 1) - 1} * made.strides.back();
      (span < 0 ? first : last) += std::clamp<__int128>(span, INT64_MIN, INT64_MAX);
    }
    calling_ = "scl_array_view";
    const scl_status status =
        scl_array_view(&made.handle, base.handle, made.offset, int(made.dims.size()),
                       made.dims.data(), made.strides.data());
    const int64_t least = *std::min_element(made.dims.begin(), made.dims.end());
    const bool is_valid = base.storage != nullptr && least >= 0 &&
                          (least == 0 || (first >= 0 && last < base.storage->size()));
    if (!succeeded(status))
      return require(!is_valid || !made.is_small(), "a valid view to be made");
    require(is_valid, "a bad view to be refused");
    made.offset = base.offset + (least == 0 ? 0 : made.offset);
    Item& kept = items_.emplace_back(made);
    if (least > 0 && !kept.is_small()) release(kept);
  }

  void write() {
    const Item& item = any_item();
    if (item.storage == nullptr) return;
    const Data data = any_data(item.dims, item.storage->type);
    const size_t bytes = data.bytes.size() - (one_in(8) ? 1 : 0);
    calling_ = "scl_array_write";
    if (succeeded(scl_array_write(item.handle, data.bytes.data(), bytes))) {
      require(bytes == data.bytes.size() && !repeats(item), "a bad write to be refused");
      item.write(data);
    }
    check(item);
  }

  static bool repeats(const Item& item) {
    const Integers positions = view_positions(item.offset, item.dims, item.strides);
    return std::set(positions.begin(), positions.end()).size() < positions.size();
  }

  void release(Item& item) {
    calling_ = "scl_array_release";
    const bool is_valid = item.storage != nullptr || item.handle == nullptr;
    require(succeeded(scl_array_release(item.handle)) == is_valid,
            "each handle to be released once");
    item.storage = nullptr;
  }

  // With no limit, as reading a view takes scratch.
  Data read(scl_array handle) const {
    const uint64_t limit = contexts_[0].memory(SCL_MEMORY_LIMIT);
    ok(scl_context_set_memory_limit(contexts_[0], SCL_NO_MEMORY_LIMIT));
    Array array;
    ok(scl_array_retain(*array.out() = handle));
    Data data = array.read();
    ok(scl_context_set_memory_limit(contexts_[0], limit));
    return data;
  }

  void check(const Item& item) const {
    if (item.storage != nullptr) require(same(read(item.handle), item.read()), "no other change");
  }

  // Mostly what the operation takes, in any type and shape that it might.
  std::vector<Item*> choose_inputs(const Operation& operation, const Ordering& ordering) {
    const int64_t length = 22 + below(120);
    const std::optional<scl_dtype> type = one_in(2) ? std::optional(any_type()) : std::nullopt;
    const std::optional<Dims> dims = one_in(2) ? std::optional(any_dims()) : std::nullopt;
    std::vector<Item*> inputs;
    for (size_t i = 0; i < operation.inputs.size(); ++i) {
      Data data = operation.sample(i, length);
      if (!one_in(2) && (type || dims) && operation.inputs[i].name != "offsets") {
        data = any_data(dims.value_or(data.dims), type.value_or(data.type));
      }
      if (operation.inputs[i].is_sorted() && data.width < 16 && data.type != SCL_C32 && !one_in(8))
        data = sorted_copy(data, ordering);
      inputs.push_back(one_in(8) ? &any_item() : &add_operand(data));
    }
    return inputs;
  }

  Arguments choose_arguments(const Operation& operation) {
    Arguments arguments = operation.valid;
    if (operation.has_order && one_in(2))
      arguments.order = one_in(8) ? int32_t(any_number(4)) : SCL_DESCENDING;
    if (!operation.choice_name.empty())
      arguments.choice = int32_t(any_number(operation.choice_name == "op" || one_in(4) ? 11 : 2));
    if (!operation.count_name.empty() && one_in(2)) arguments.count = any_number(70);
    if (one_in(2))
      arguments.flags = scl_flags(below(2048)) & ~SCL_INTO & (one_in(8) ? ~0U : operation.accepted);
    return arguments;
  }

  Item& choose_target(const Data& like, const std::vector<Item*>& inputs, int replaces) {
    if (replaces >= 0 && one_in(2)) return *inputs[replaces];
    if (one_in(8)) return any_item();
    const Item& input = *inputs[below(int64_t(inputs.size()))];
    if (one_in(3) && input.storage != nullptr && input.storage->size() >= like.size()) {
      Item part{nullptr, input.storage, below(input.storage->size() - like.size() + 1), like.dims,
                dense_strides(like.dims)};
      ok(scl_array_view(&part.handle, input.handle, part.offset - input.offset,
                        int(like.dims.size()), like.dims.data(), nullptr));
      return items_.emplace_back(part);
    }
    return add_operand(Data(like.type, like.dims));
  }

  // Makes the call, and notes what it wrote. With no `targets`, the outputs are new.
  std::optional<MaybeData> call(const Operation& operation, Arguments arguments,
                                const std::vector<Item*>& inputs, const std::vector<bool>& wanted,
                                std::vector<Item*> targets) {
    std::array<scl_array, 4> handles{};
    for (size_t i = 0; i < inputs.size(); ++i) arguments.in[i] = inputs[i]->handle;
    for (size_t o = 0; o < wanted.size(); ++o) {
      if (!targets.empty()) handles[o] = targets[o]->handle;
      if (wanted[o]) arguments.out[o] = &handles[o];
    }
    if (!targets.empty()) arguments.flags |= SCL_INTO;
    const auto before = handles;
    calling_ = operation.name;
    const scl_status status = operation.call(arguments);
    if (!succeeded(status)) {
      require(handles == before, "no output to be set");
      // An output that is not in place may have been written before memory ran out.
      for (Item* target : targets) {
        if (target->storage == nullptr || std::count(inputs.begin(), inputs.end(), target) > 0)
          continue;
        if (status == SCL_ERR_NO_MEMORY) target->write(read(target->handle));
      }
      for (const Item* input : inputs) check(*input);
      return {};
    }
    MaybeData results(wanted.size());
    for (size_t o = 0; o < wanted.size(); ++o) {
      if (!wanted[o]) continue;
      results[o] = read(handles[o]);
      if (!targets.empty()) targets[o]->write(*results[o]);
      if (targets.empty() && !adopt(handles[o], *results[o]).is_small()) release(items_.back());
    }
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!operation.inputs[i].is_written || inputs[i]->handle == nullptr) continue;
      inputs[i]->write(*results.emplace_back(read(inputs[i]->handle)));
    }
    for (const Item* input : inputs) check(*input);
    return results;
  }

  // Once with new outputs, which the oracle judges, and again into arrays that may be any.
  void operate() {
    const Operation& operation = operations()[below(int64_t(operations().size()))];
    Arguments arguments = choose_arguments(operation);
    const std::vector<Item*> inputs = choose_inputs(
        operation,
        {0, arguments.order == SCL_DESCENDING ? SCL_DESCENDING : SCL_ASCENDING, arguments.flags});
    if (operation.has_dim)
      arguments.dim =
          one_in(8) ? -1 : int(any_number(std::max<int64_t>(inputs[0]->dims.size(), 1)));
    std::vector<bool> wanted;
    for (size_t o = 0; o < operation.outputs.size(); ++o) wanted.push_back(!one_in(4));
    MaybeData in;
    bool is_small = true;
    for (const Item* input : inputs) {
      in.push_back(input->storage != nullptr ? std::optional(input->read()) : std::nullopt);
      is_small = is_small && input->is_small();
    }
    const std::optional<MaybeData> results = call(operation, arguments, inputs, wanted, {});
    if (!results) return;
    for (const Item* input : inputs)
      require(input->storage != nullptr || input->handle == nullptr,
              "a released handle to be refused");
    if (!is_small || !is_specified(operation, arguments, in)) return;
    require(judge(operation, arguments, in, *results), "the oracle's results");
    if (wanted.empty() || (operation.accepted & SCL_INTO) == 0) return;

    std::vector<Item*> targets;
    for (size_t o = 0; o < wanted.size(); ++o) {
      if (wanted[o] && (*results)[o]->size() > kMostElements) return;
      targets.push_back(wanted[o]
                            ? &choose_target(*(*results)[o], inputs, operation.outputs[o].replaces)
                            : &items_.front());
    }
    const std::optional<MaybeData> again = call(operation, arguments, inputs, wanted, targets);
    for (size_t o = 0; again && o < wanted.size(); ++o) {
      // Indices may go into another type.
      if (!wanted[o] || (*again)[o]->type != (*results)[o]->type) continue;
      require(same(*(*again)[o], *(*results)[o]), "the same results with SCL_INTO");
    }
  }

  std::string_view input_;
  std::minstd_rand random_{uint32_t(std::hash<std::string_view>()(input_))};
  const Context (&contexts_)[2];
  std::deque<Item> items_{Item()};  // the first is NULL
  std::string calling_;
};

}  // namespace
}  // namespace test

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  static const test::Context contexts[] = {test::Context(test::kHost), test::Context(test::kHost)};
  test::Session(bytes, size, contexts).run();
  return 0;
}
