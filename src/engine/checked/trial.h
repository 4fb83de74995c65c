// One run of a known-answer test on one engine. It makes the inputs, which are the same in every
// run, and keeps the answers.
#pragma once

#include <random>
#include <vector>

#include "engine/engine.h"

namespace scl::checked {

struct Size {
  int64_t elements() const { return length * lines; }

  int64_t length, lines;
};

using Integers = std::vector<int64_t>;

class Trial {
 public:
  Trial(std::shared_ptr<Context> context, std::unique_ptr<Engine> engine, Size size)
      : context_(std::move(context)), engine_(std::move(engine)), size_(size) {}

  Context& context() const { return *context_; }
  Engine& engine() const { return *engine_; }
  const Size& size() const { return size_; }
  Rows rows() const { return {size_.length, size_.lines}; }
  Array array(const Span& span, const DType& type, const Layout& layout) const {
    return {context_, span.storage, &type, layout};
  }

  // ---- Inputs ----

  int64_t below(int64_t limit) { return int64_t(random_() % uint64_t(limit)); }
  Integers many_below(int64_t limit, int64_t count);

  Span upload(const void* data, int64_t bytes) const;
  Indices indices(const Integers& integers, int32_t format) const;
  Span bits(int64_t bytes);

  // Random keys, among which are many equal ones, and both zeros and NaNs. Each line of
  // `sorted_length` is in order.
  Span keys(int64_t count, int bytes, const KeyOrder& order, int64_t sorted_length = 1);

  // For a complex type, these are the parts. An f16 must hold each exactly.
  Span numbers(const std::vector<float>& numbers, const DType& type) const;

  // ---- Answers ----

  // Room for an output. Within each `unordered` adjacent elements, the order does not matter.
  Span answer(int64_t count, int bytes, int64_t unordered = 1);
  Indices answer_indices(int64_t count, int32_t format) {
    return {answer(count, std::abs(format)), format};
  }
  // The same for numbers that engines may round differently.
  Span answer_numbers(int64_t count, const DType& type);
  // Makes an answer of an input that is overwritten.
  Span answer_in(const Span& input);
  void answer_with(int64_t result) { results_.push_back(result); }

  // Waits.
  bool agrees_with(const Trial& other) const;

 private:
  struct Answer {
    Storage storage;
    int64_t bytes, unordered;
    const DType* inexact;  // or null
  };

  std::vector<uint64_t> read(const Answer& answer) const;

  std::shared_ptr<Context> context_;  // first, so that its pool outlives the answers
  std::unique_ptr<Engine> engine_;
  Size size_;
  std::mt19937_64 random_;
  std::vector<Answer> answers_;
  Integers results_;
};

}  // namespace scl::checked
