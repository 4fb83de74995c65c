// What the host's reductions accumulate: the twins of kernels/reduce/totals.cl. Each family has a
// Total that starts as that of nothing, `of` for a Stretch, `merge` and `deliver`. Its
// `take_quickly` adds up to kChunk elements that have no weights with vector loops, or else returns
// false and leaves the total as it was.
#pragma once

#include "engine/host/bit_folds.h"
#include "engine/host/key_loops.h"
#include "engine/host/numbers.h"

namespace scl::host {

// Some elements of a line: at least one, and for `of` at most kNumberBlock.
struct Stretch {
  LineWalk::Axis start;  // the strides of this are offsets
  LineWalk::Axis along;  // the size of this is the count
};

class Totals {
 public:
  Totals(Mapper& mapper, const Reducing& job)
      : job_(job),
        in_(mapper, job.in, job.in_type),
        weights_(mapper, job.weights, job.weight_type),
        out_(mapper, job.out, job.out_type),
        second_out_(mapper, job.second_out, &real_type_of(*job.out_type)) {}

  // A stretch as numbers. Those that are left out are 0, with a weight of 0.
  struct Block {
    NumberBlock real, imaginary, weight;

    NumberBlock& part(int number) { return number == 0 ? real : imaginary; }
  };

  const Reducing& job() const { return job_; }
  const Numbers& in() const { return in_; }
  const Numbers& out() const { return out_; }

  bool is_plain() const { return !weights_ && !in_.is_complex(); }
  bool leaves_none_out() const { return !weights_ && !job_.skips_nan; }

  // Unless the weights are `wanted`, they are not set where all would be 1.
  void read(Block& block, const Stretch& at, bool wanted = true) const {
    const int64_t count = at.along.size;
    in_.read(block.real.data(), at.start.in_stride, at.along.in_stride, count);
    if (in_.is_complex()) {
      in_.read(block.imaginary.data(), at.start.in_stride, at.along.in_stride, count, 1);
    }
    if (weights_) {
      weights_.read(block.weight.data(), at.start.weight_stride, at.along.weight_stride, count);
    } else if (wanted || job_.skips_nan) {
      std::fill_n(block.weight.begin(), count, 1.0);
    }
    if (leaves_none_out()) return;
    const int parts = in_.is_complex() ? 2 : 1;
    for (int part = 0; part < parts && job_.skips_nan; ++part) {
      const NumberBlock& x = block.part(part);
      for (int64_t i = 0; i < count; ++i) block.weight[i] = x[i] == x[i] ? block.weight[i] : 0;
    }
    for (int part = 0; part < parts; ++part) {
      NumberBlock& x = block.part(part);
      for (int64_t i = 0; i < count; ++i) x[i] = block.weight[i] != 0 ? x[i] : 0;
    }
  }

 protected:
  const Reducing& job_;
  Numbers in_, weights_, out_, second_out_;
};

class IntegerTotals : public Totals {
 public:
  using Totals::Totals;

  // Whether the sum is the number of elements that pass test().
  bool counts_matches() const {
    const Statistic statistic = job_.statistic;
    if (statistic == Statistic::kSum) return job_.in_type->id == SCL_B8;
    const bool has_nans = job_.skips_nan && !is_integer(*job_.in_type);
    return statistic == Statistic::kCount ? has_nans : statistic != Statistic::kProduct;
  }

  BitTest test() const {
    const DType& type = *job_.in_type;
    if (job_.statistic == Statistic::kCount) return BitTest::is_number(type);
    const BitTest is_zero = BitTest::is_zero(type);
    if (job_.statistic == Statistic::kAll) return is_zero;
    return job_.skips_nan && !is_integer(type) ? BitTest{is_zero.mask, 1, type.infinity - 1}
                                               : is_zero.above();
  }

  // Whether it is their sum. An element with its sign() flipped is unsigned, and too great by that.
  bool adds_bits() const { return job_.statistic == Statistic::kSum; }
  uint64_t sign() const { return key_order(*job_.in_type, false, false).flip; }

  const BitFolds& folds() const { return BitFolds::of(job_.in_type->bytes); }
  bool needs_one_match() const {
    return job_.statistic == Statistic::kAny || job_.statistic == Statistic::kAll;
  }

  struct Total {
    uint64_t sum = 0, product = 1;
  };

  static void merge(Total& total, const Total& other) {
    total = {total.sum + other.sum, total.product * other.product};
  }

  bool take_quickly(Total& total, const Stretch& at) const {
    if (needs_one_match() && total.sum != 0) return true;
    if (at.along.in_stride != 1 || job_.statistic == Statistic::kProduct) return false;
    const std::byte* in = in_.address(at.start.in_stride);
    const int64_t count = at.along.size;
    if (needs_one_match()) {
      total.sum = uint64_t(folds().find(in, count, test()) < count);
    } else if (counts_matches()) {
      total.sum += uint64_t(folds().tally(in, count, test()));
    } else if (adds_bits()) {
      total.sum += folds().sum(in, count, sign()) - sign() * uint64_t(count);
    } else {
      total.sum += uint64_t(count);
    }
    return true;
  }

  // SCL_ALL counts the zeros.
  Total of(const Stretch& at) const {
    const int64_t count = at.along.size;
    const Statistic statistic = job_.statistic;
    Block block;
    Total total;
    if (statistic > Statistic::kProduct || weights_) read(block, at);
    if (statistic > Statistic::kProduct) {
      for (int64_t i = 0; i < count; ++i) {
        const bool is_zero = block.real[i] == 0 && (!in_.is_complex() || block.imaginary[i] == 0);
        const bool is_met =
            statistic == Statistic::kCount || is_zero == (statistic == Statistic::kAll);
        total.sum += uint64_t(is_met && block.weight[i] != 0);
      }
      return total;
    }
    uint64_t bits[kNumberBlock];
    in_.read_bits(bits, at.start.in_stride, at.along.in_stride, count);
    const uint64_t neutral = statistic == Statistic::kProduct ? 1 : 0;
    for (int64_t i = 0; weights_ && i < count; ++i)
      bits[i] = block.weight[i] != 0 ? bits[i] : neutral;
    for (int64_t i = 0; neutral == 0 && i < count; ++i) total.sum += bits[i];
    if (neutral == 0) return total;
    // Four products at once hide the time that each multiplication takes.
    std::fill(bits + count, bits + round_up(count, 4), 1);
    for (int64_t i = 0; i < count; i += 4) {
      uint64_t four = (bits[i] * bits[i + 1]) * (bits[i + 2] * bits[i + 3]);
      asm("" : "+r"(four));  // or the compiler makes one chain of them
      total.product *= four;
    }
    return total;
  }

  void deliver(int64_t i, const Total& total, int64_t /*origin*/, int64_t /*length*/) const {
    switch (job_.statistic) {
      case Statistic::kProduct: return out_.write_bits(i, total.product);
      case Statistic::kAny: return out_.write_bits(i, uint64_t(total.sum != 0));
      case Statistic::kAll: return out_.write_bits(i, uint64_t(total.sum == 0));
      default: return out_.write_bits(i, total.sum);
    }
  }
};

class ExtremeTotals : public Totals {
 public:
  ExtremeTotals(Mapper& mapper, const Reducing& job)
      : Totals(mapper, job),
        ordered_keys_(mapper, {job.in, job.in_type->bytes, job.extreme_order()}),
        order_(job.extreme_order()),
        folds_(BitFolds::of(job.in_type->bytes)),
        loops_(KeyLoops::of(job.in_type->bytes, order_)) {}

  struct Total {
    uint64_t ordered = UINT64_MAX, bits = 0;
    int64_t position = INT64_MAX;
  };

  static void merge(Total& total, const Total& other) {
    if (std::pair(other.ordered, other.position) < std::pair(total.ordered, total.position))
      total = other;
  }

  bool gives_positions() const { return job_.statistic >= Statistic::kArgMin; }

  // Finds the best block by its ends, and only then the place in it.
  bool take_quickly(Total& total, const Stretch& at) const {
    if (at.along.in_stride != 1) return false;
    const DType& type = *job_.in_type;
    const int64_t block = kBlockBytes / type.bytes;
    Total best;
    for (int64_t begin = 0; begin < at.along.size && best.ordered != least_possible();
         begin += block) {
      Total own =
          best_of(in_.address(at.start.in_stride + begin), std::min(block, at.along.size - begin));
      own.position = begin;
      merge(best, own);
    }
    const BitTest ties = ties_with(best.bits);
    if (gives_positions() || ties.mask != UINT64_MAX) {
      best.position += folds_.find(in_.address(at.start.in_stride + best.position),
                                   std::min(block, at.along.size - best.position), ties);
      in_.read_bits(&best.bits, at.start.in_stride + best.position, 1, 1);
    }
    best.position = at.start.index_stride + best.position * at.along.index_stride;
    merge(total, best);
    return true;
  }

  Total of(const Stretch& at) const {
    const int64_t count = at.along.size;
    NumberBlock weight;
    if (weights_)
      weights_.read(weight.data(), at.start.weight_stride, at.along.weight_stride, count);
    const auto search = [&](const auto& rank) {
      uint64_t least = UINT64_MAX;
      int64_t best = -1;
      for (int64_t i = 0; i < count; ++i) {
        const uint64_t ordered = rank(ordered_keys_[at.start.in_stride + i * at.along.in_stride]);
        if ((ordered >= least && best >= 0) || (weights_ && weight[i] == 0)) continue;
        least = ordered;
        best = i;
      }
      return std::pair(least, best);
    };
    const auto by_truth = [flip = order_.flip](uint64_t x) { return uint64_t(x != flip) ^ flip; };
    const auto [least, best] =
        job_.in_type->id == SCL_B8 ? search(by_truth) : search([](uint64_t x) { return x; });
    if (best < 0) return {};
    Total total{least, 0, at.start.index_stride + best * at.along.index_stride};
    in_.read_bits(&total.bits, at.start.in_stride + best * at.along.in_stride, 1, 1);
    return total;
  }

  void deliver(int64_t i, const Total& total, int64_t origin, int64_t length) const {
    const bool is_empty = total.position == INT64_MAX;
    if (gives_positions()) {
      return out_.write_bits(i, uint64_t(is_empty ? length : total.position - origin));
    }
    const uint64_t greatest = job_.in_type->id == SCL_B8 ? ~order_.flip & 1 : ~order_.flip;
    out_.write_bits(i, !is_empty ? total.bits : order_.is_float() ? order_.quiet_nan() : greatest);
  }

 private:
  static constexpr int64_t kBlockBytes = 16 << 10;

  bool is_bool() const { return job_.in_type->id == SCL_B8; }
  uint64_t least_possible() const { return is_bool() ? order_.flip & ~uint64_t{1} : 0; }

  bool is_nan(uint64_t bits) const {
    return job_.in_type->kind == Kind::kFloat && !BitTest::is_number(*job_.in_type).passes(bits);
  }

  BitTest ties_with(uint64_t bits) const {
    const BitTest is_zero = BitTest::is_zero(*job_.in_type);
    if (is_zero.passes(bits)) return is_zero;
    if (is_bool()) return is_zero.above();
    return is_nan(bits) ? BitTest::is_number(*job_.in_type).above() : BitTest::is_exactly(bits);
  }

  // Without its position.
  Total best_of(const std::byte* in, int64_t count) const {
    if (const auto bits = is_bool() ? std::nullopt : loops_.first_key(in, count, order_)) {
      return {ordered_keys_.ordered_bits_of(*bits), *bits, 0};
    }
    std::array<uint64_t, 4> ends = folds_.ends(in, count);
    // A NaN that is to be skipped hides a number, so a copy has some other number in its place.
    if (job_.skips_nan && (is_nan(ends[1]) || is_nan(ends[3]))) {
      const BitTest is_number = BitTest::is_number(*job_.in_type);
      if (const int64_t at = folds_.find(in, count, is_number); at < count) {
        alignas(64) std::byte numbers[kBlockBytes];
        folds_.keep(numbers, in, count, is_number,
                    folds_.ends(in + at * job_.in_type->bytes, 1)[0]);
        ends = folds_.ends(numbers, count);
      }
    }
    Total best;
    for (const uint64_t bits : ends) {
      const uint64_t ordered =
          is_bool() ? uint64_t(bits != 0) ^ order_.flip : ordered_keys_.ordered_bits_of(bits);
      merge(best, {ordered, bits, 0});
    }
    return best;
  }

  OrderedKeys ordered_keys_;
  KeyOrder order_;
  const BitFolds& folds_;
  const KeyLoops& loops_;
};

}  // namespace scl::host
