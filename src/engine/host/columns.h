// Totals of up to kStrip lines that lie side by side, as the columns of a matrix do, so that a
// vector holds one element of each. Each class takes a Strip, and then gives each column's total,
// or delivers them all at once if it can.
#pragma once

#include <cstring>

#include "engine/host/folds.h"
#include "engine/host/key_loops.h"
#include "engine/host/real_totals.h"

namespace scl::host {

// The rows from `begin` up to `end`, at most kChunk of them, of `width` adjacent lines.
struct Strip {
  int64_t first_element, stride, width, begin, end;

  int64_t rows() const { return end - begin; }
  int64_t start_of(int64_t row) const { return first_element + row * stride; }
};

class IntegerColumns {
 public:
  static bool suit(const IntegerTotals& totals, int64_t /*length*/) {
    return totals.counts_matches() || totals.adds_bits();
  }

  IntegerColumns(const IntegerTotals& totals, const Strip& strip)
      : totals_(totals), width_(strip.width) {
    const std::byte* in = totals.in().address(strip.start_of(strip.begin));
    if (totals.counts_matches()) {
      std::fill_n(sums_, width_, 0);
      totals.folds().tally_columns(sums_, in, width_, strip.rows(), strip.stride, totals.test());
    } else {
      std::fill_n(sums_, width_, 0 - totals.sign() * uint64_t(strip.rows()));
      totals.folds().sum_columns(sums_, in, width_, strip.rows(), strip.stride, totals.sign());
    }
  }

  IntegerTotals::Total total(int64_t column) const { return {sums_[column], 1}; }

  bool deliver(int64_t first) {
    const Statistic statistic = totals_.job().statistic;
    if (statistic == Statistic::kAny || statistic == Statistic::kAll) {
      const bool if_none = statistic == Statistic::kAll;
      std::transform(sums_, sums_ + width_,
                     reinterpret_cast<uint8_t*>(totals_.out().address(first)),
                     [if_none](uint64_t sum) { return (sum == 0) == if_none; });
    } else {
      Integers(totals_.out().address(first), totals_.job().out_type->bytes).write(0, sums_, width_);
    }
    return true;
  }

 private:
  const IntegerTotals& totals_;
  int64_t width_;
  alignas(64) uint64_t sums_[kStrip];
};

class ExtremeColumns {
 public:
  // A row's number must fit in an element.
  static bool suit(const ExtremeTotals& totals, int64_t length) {
    const DType& type = *totals.job().in_type;
    return type.id != SCL_B8 && (type.bytes > 1 || length <= 256 || !totals.gives_positions());
  }

  ExtremeColumns(const ExtremeTotals& totals, const Strip& strip)
      : totals_(totals), strip_(strip), bytes_(totals.job().in_type->bytes) {
    const KeyOrder order = totals.job().extreme_order();
    KeyLoops::of(bytes_, order)
        .compete(least_, winners_, totals.in().address(strip.start_of(strip.begin)), strip.width,
                 strip.rows(), strip.stride, totals.gives_positions(), order);
  }

  ExtremeTotals::Total total(int64_t column) {
    const uint64_t winner = Integers(winners_, bytes_)[column];
    return {Integers(least_, bytes_)[column], winner,
            strip_.begin + (totals_.gives_positions() ? int64_t(winner) : 0)};
  }

  bool deliver(int64_t first) const {
    if (totals_.gives_positions()) return false;
    std::copy_n(winners_, strip_.width * bytes_, totals_.out().address(first));
    return true;
  }

 private:
  const ExtremeTotals& totals_;
  Strip strip_;
  int bytes_;
  alignas(64) std::byte least_[kStrip * sizeof(uint64_t)];
  alignas(64) std::byte winners_[kStrip * sizeof(uint64_t)];
};

class SumColumns {
 public:
  static bool suit(const SumTotals& totals, int64_t /*length*/) {
    return !totals.job().skips_nan || is_integer(*totals.job().in_type);
  }

  SumColumns(const SumTotals& totals, const Strip& strip) : totals_(totals), strip_(strip) {
    std::memset(high_, 0, size_t(strip.width) * sizeof(double));
    std::memset(low_, 0, size_t(strip.width) * sizeof(double));
    const int64_t start = strip.start_of(strip.begin);
    if (const auto* f32 = totals.in().adjacent<float>(start, 1)) {
      real_folds().f32.add_rows(high_, low_, f32, strip.width, strip.rows(), strip.stride);
    } else if (const auto* f64 = totals.in().adjacent<double>(start, 1)) {
      real_folds().f64.add_rows(high_, low_, f64, strip.width, strip.rows(), strip.stride);
    } else {
      double numbers[kStrip];
      for (int64_t row = strip.begin; row < strip.end; ++row) {
        totals.in().read(numbers, strip.start_of(row), 1, strip.width);
        real_folds().f64.add_rows(high_, low_, numbers, strip.width, 1, 0);
      }
    }
  }

  // A column that plain arithmetic has spoiled is taken again.
  SumTotals::Total total(int64_t column) const {
    if (std::isfinite(high_[column] + low_[column])) {
      return {{high_[column], low_[column], 0}, {}, sum_of(double(strip_.rows()))};
    }
    SumTotals::Total again;
    take_elements(totals_, again, {0, strip_.first_element + column, 0, 0},
                  {0, strip_.stride, 0, 0}, strip_.begin, strip_.end);
    return again;
  }

  bool deliver(int64_t first) const {
    const Reducing& job = totals_.job();
    if (job.statistic == Statistic::kSums || job.out_type->bytes < 4) return false;

    const double divisor = job.statistic == Statistic::kMean ? double(strip_.rows()) : 1;
    const auto finish = [&](const auto& folds, auto* out) {
      return folds.finish_columns(out, high_, low_, strip_.width, divisor);
    };
    std::byte* out = totals_.out().address(first);
    return job.out_type->bytes == 4 ? finish(real_folds().f32, reinterpret_cast<float*>(out))
                                    : finish(real_folds().f64, reinterpret_cast<double*>(out));
  }

 private:
  const SumTotals& totals_;
  Strip strip_;
  alignas(64) double high_[kStrip];
  alignas(64) double low_[kStrip];
};

}  // namespace scl::host
