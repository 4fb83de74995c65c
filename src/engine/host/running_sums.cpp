// The host's running sums. kernels/reduce/running_sums.cl explains how those of real numbers are
// kept from falling.
#include <atomic>
#include <vector>

#include "engine/host/folds.h"
#include "engine/host/real_totals.h"

namespace scl::host {
namespace {

// Calls scan(begin, end) for each line.
template <class Scan>
void for_each_line(const PrefixJob& job, const Scan& scan) {
  parallel_ranges(job.lines, ceil_div(kGrain, job.length), [&](int64_t first, int64_t last) {
    for (int64_t line = first; line < last; ++line)
      scan(line * job.length, (line + 1) * job.length);
  });
}

void sum_integers(Mapper& mapper, const PrefixJob& job) {
  const IntegerTotals totals(mapper, job);
  const Integers out(mapper, job.out, job.out_type->bytes);
  const bool is_direct = job.out_type->bytes == 8 && job.in_type->id != SCL_B8;
  const auto scan = [&](uint64_t sum, int64_t begin, int64_t end) {
    if (is_direct) {
      return totals.folds().scan(reinterpret_cast<uint64_t*>(totals.out().address(begin)),
                                 totals.in().address(begin), end - begin, totals.sign(), sum,
                                 job.is_exclusive);
    }
    for (; begin < end; begin += kNumberBlock) {
      const int64_t count = std::min(kNumberBlock, end - begin);
      uint64_t sums[kNumberBlock];
      totals.in().read_bits(sums, begin, 1, count);
      sum = BitFolds::of(8).scan(sums, reinterpret_cast<std::byte*>(sums), count, 0, sum,
                                 job.is_exclusive);
      out.write(begin, sums, count);
    }
    return sum;
  };
  for_each_line(job, [&](int64_t start, int64_t stop) {
    if (job.length <= kChunk || thread_count() == 1) {
      uint64_t sum = 0;
      return for_stretches(job.length, [&](int64_t begin, int64_t end) {
        sum = scan(sum, start + begin, start + end);
      });
    }
    std::vector<IntegerTotals::Total> before = chunk_totals(totals, start, stop);
    uint64_t sum = 0;
    for (IntegerTotals::Total& chunk : before) sum += std::exchange(chunk.sum, sum);
    parallel_ranges(job.length, kChunk, [&](int64_t begin, int64_t end) {
      scan(before[begin / kChunk].sum, start + begin, start + end);
    });
  });
}

// It has no branches, as signs are often random.
int is_against(double term, double before, double after) {
  return (int(term >= 0) & int(after < before)) | (int(term <= 0) & int(after > before));
}

// A sum, and the result that it has given: one that never moves against a term.
struct RunningSum {
  Sum sum{};
  double value = 0;

  void add(const Sum& term) {
    sum = plus(sum, term);
    const double next = value_of(sum);
    if (is_against(significand_of(term), value, next) == 0) value = next;
  }

  // For results in f32, whose rounding hides that of a chunk's plain sums. Those cannot overflow,
  // and never move against a term.
  void scan_roughly(double* results, const double* terms, int64_t count) {
    double running = results[0] = value;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; ++i) results[i + 1] = running += terms[i];
    value = running;
  }

  // Sets the results before each term and after the last. Plain arithmetic nearly always does.
  void scan(double* results, const double* terms, int64_t count) {
    results[0] = value;
    Sum plain = sum;
    for (int64_t i = 0; i < count; ++i) {
      plain = add_plainly(plain, terms[i]);
      results[i + 1] = plain.high + plain.low;
    }
    if (plain.exponent == 0 && std::isfinite(plain.low) &&
        !real_folds().any_is_against(results, terms, count)) {
      *this = {plain, results[count]};
      return;
    }
    for (int64_t i = 0; i < count; ++i) {
      add(sum_of(terms[i]));
      results[i + 1] = value;
    }
  }
};

// Where a chunk must arrive, so that the next can start there. From its last negative element on it
// can only rise, so it may not pass that end; and likewise from its last positive one.
struct Arrival {
  int64_t last_positive = -1, last_negative = -1;
  double end = NAN;

  void steer(double* results, int64_t first, int64_t count) const {
    const double border = end;
    for (int64_t i = std::max<int64_t>(last_negative - first, 0); i < count; ++i) {
      results[i] = results[i] > border ? border : results[i];
    }
    for (int64_t i = std::max<int64_t>(last_positive - first, 0); i < count; ++i) {
      results[i] = results[i] < border ? border : results[i];
    }
  }
};

class RealScanner {
 public:
  RealScanner(Mapper& mapper, const PrefixJob& job)
      : job_(job),
        totals_(mapper, job),
        out_(mapper, job.out, job.out_type),
        parts_(out_.is_complex() ? 2 : 1) {}

  void scan_line(int64_t start, int64_t stop) const {
    if (job_.length <= kChunk) return scan({}, nullptr, start, stop);
    std::vector<Parts> borders(1);
    for (const SumTotals::Total& chunk : chunk_totals(totals_, start, stop)) {
      Parts next = borders.back();
      next[0].add(chunk.real);
      next[1].add(chunk.imaginary);
      borders.push_back(next);
    }
    parallel_ranges(job_.length, kChunk, [&](int64_t begin, int64_t end) {
      scan(borders[begin / kChunk], &borders[begin / kChunk + 1], start + begin, start + end);
    });
  }

 private:
  using Parts = std::array<RunningSum, 2>;

  int64_t read(Totals::Block& block, int64_t begin, int64_t end) const {
    const int64_t count = std::min(kNumberBlock, end - begin);
    totals_.read(block, {{0, begin, 0, 0}, {count, 1, 0, 0}}, false);
    return count;
  }

  Arrival plan_arrival(int part, int64_t begin, int64_t end, double value) const {
    Arrival found{-1, -1, value};
    while (end > begin && std::min(found.last_positive, found.last_negative) < 0) {
      const int64_t first = std::max(begin, end - kNumberBlock);
      Totals::Block block;
      const int64_t count = read(block, first, end);
      const auto look = [&](int64_t& last, double sign) {
        const int64_t at =
            last < 0 ? real_folds().last_of_sign(block.part(part).data(), count, sign) : -1;
        if (at >= 0) last = first + at;
      };
      look(found.last_positive, 1);
      look(found.last_negative, -1);
      end = first;
    }
    return found;
  }

  // `last` is where a chunk must arrive, or null for a whole line.
  void scan(Parts running, const Parts* last, int64_t begin, int64_t end) const {
    std::array<Arrival, 2> arrivals{};
    for (int part = 0; last != nullptr && part < parts_; ++part) {
      arrivals[part] = plan_arrival(part, begin, end, (*last)[part].value);
    }
    for (; begin < end; begin += kNumberBlock) {
      Totals::Block block;
      const int64_t count = read(block, begin, end);
      for (int part = 0; part < parts_; ++part) {
        double results[kNumberBlock + 1];
        if (job_.out_type->bytes == 4 * parts_) {
          running[part].scan_roughly(results, block.part(part).data(), count);
        } else {
          running[part].scan(results, block.part(part).data(), count);
        }
        if (last != nullptr) arrivals[part].steer(results, begin - 1, count + 1);
        out_.write_adjacent(begin, job_.is_exclusive ? results : results + 1, count, part);
      }
    }
  }

  const PrefixJob& job_;
  const SumTotals totals_;
  const Numbers out_;
  const int parts_;
};

}  // namespace

// A vector holds one element of each of several lines. Longer lines are summed in chunks, which
// threads share, and which round in another way.
bool HostEngine::prefix_sum_across(const PrefixJob& job, int64_t inner) {
  constexpr int64_t kFewestColumns = 8;
  const scl_dtype type = job.in_type->id;
  const bool are_integers =
      job.family() == Family::kIntegers && type != SCL_B8 && job.out_type->bytes == 8;
  const bool are_reals =
      job.in_type == job.out_type && !job.skips_nan &&
      (type == SCL_F32 || (type == SCL_F64 && job.in.storage != job.out.storage));
  if (inner < kFewestColumns || job.length > kChunk || (!are_integers && !are_reals)) return false;
  Mapper mapper(context_);
  const IntegerTotals totals(mapper, job);
  // There are strips enough for all threads, where the lines allow.
  const int64_t width = std::clamp<int64_t>(round_up(job.lines / thread_count(), 64), 64, kStrip);
  const int64_t strips = ceil_div(inner, width);
  const auto scan = [&](int64_t strip) {
    const int64_t column = strip % strips * width;
    const int64_t count = std::min(width, inner - column);
    const int64_t start = strip / strips * job.length * inner + column;
    std::byte* out = totals.out().address(start);
    const std::byte* in = totals.in().address(start);
    if (are_integers) {
      totals.folds().scan_columns(reinterpret_cast<uint64_t*>(out), in, count, job.length, inner,
                                  totals.sign(), job.is_exclusive);
      return true;
    }
    const auto as = [&](const auto& folds, auto zero) {
      using Real = decltype(zero);
      return folds.scan_rows(reinterpret_cast<Real*>(out), reinterpret_cast<const Real*>(in), count,
                             job.length, inner, job.is_exclusive);
    };
    return type == SCL_F32 ? as(real_folds().f32, 0.0F) : as(real_folds().f64, 0.0);
  };
  std::atomic<bool> are_sound{true};
  parallel_ranges(job.lines / inner * strips, ceil_div(kChunk, std::min(width, inner) * job.length),
                  [&](int64_t begin, int64_t end) {
                    for (; begin < end && are_sound; ++begin) {
                      if (!scan(begin)) are_sound = false;
                    }
                  });
  if (are_sound) context_.log().note("path: host prefix sum, across lines");
  return are_sound;
}

void HostEngine::prefix_sum(const PrefixJob& job) {
  context_.log().note("path: host prefix sum");
  Mapper mapper(context_);
  if (job.family() == Family::kIntegers) return sum_integers(mapper, job);
  const RealScanner scanner(mapper, job);
  for_each_line(job, [&](int64_t start, int64_t stop) { scanner.scan_line(start, stop); });
}

}  // namespace scl::host
