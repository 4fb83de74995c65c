// The host's sampling. A thread takes a row. It sorts only a shortlist for top_k, or else only the
// tokens of the one or two bins of a histogram in which the nucleus ends and the draw falls.
#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

#include "engine/host/integers.h"

// Without the instruction, each fma() is a call.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__)
#define WITH_AND_WITHOUT_FMA __attribute__((target_clones("fma", "default")))
#else
#define WITH_AND_WITHOUT_FMA
#endif

namespace scl::host {
namespace {

using shared::RowRule;

constexpr float kMasked = -std::numeric_limits<float>::infinity();
constexpr int64_t kLogitBlock = 256;

struct Token {
  bool operator<(const Token& other) const {
    return logit > other.logit || (logit == other.logit && position < other.position);
  }

  float logit;
  uint32_t position;
};

FOR_EACH_VECTOR_WIDTH void widen_logits(float* out, const uint16_t* in, int64_t count,
                                        bool is_f16) {
  if (is_f16) {
    for (int64_t i = 0; i < count; ++i) out[i] = shared::widened_f16(in[i]);
  } else {
    for (int64_t i = 0; i < count; ++i) out[i] = shared::as_float(uint32_t{in[i]} << 16);
  }
}

// The greatest of each block. A NaN is never greater.
FOR_EACH_VECTOR_WIDTH void find_block_maxima(float* maxima, const float* logits, int64_t count) {
  using Lanes = float __attribute__((vector_size(32)));
  int64_t at = 0;
  for (; at + kLogitBlock <= count; at += kLogitBlock) {
    Lanes most[4];
    for (Lanes& lanes : most) lanes = Lanes{} + kMasked;
    for (int64_t i = 0; i < kLogitBlock / 8; ++i) {
      Lanes next;
      std::memcpy(&next, logits + at + 8 * i, sizeof next);
      most[i % 4] = next > most[i % 4] ? next : most[i % 4];
    }
    for (const Lanes& lanes : most) most[0] = lanes > most[0] ? lanes : most[0];
    float greatest = most[0][0];
    for (int lane = 1; lane < 8; ++lane) greatest = std::max(greatest, most[0][lane]);
    *maxima++ = greatest;
  }
  if (at == count) return;
  for (*maxima = kMasked; at < count; ++at) *maxima = std::max(*maxima, logits[at]);
}

// The first place from `at` on whose logit is at least `floor`, or else `end`.
FOR_EACH_VECTOR_WIDTH int64_t next_to_reach(const float* logits, int64_t at, int64_t end,
                                            float floor) {
  constexpr int64_t kStep = 32;
  for (; at + kStep <= end && !(logits[at] >= floor); at += kStep) {
    int reached = 0;
    for (int64_t i = 0; i < kStep; ++i) reached |= int{logits[at + i] >= floor};
    if (reached != 0) break;
  }
  while (at < end && !(logits[at] >= floor)) ++at;
  return at;
}

WITH_AND_WITHOUT_FMA void weigh_logits(uint32_t* weights, uint16_t* bins, const float* logits,
                                       int64_t count, float greatest, float scale) {
  for (int64_t i = 0; i < count; ++i) {
    const uint32_t level = shared::level_of(logits[i], greatest, scale);
    weights[i] = shared::weight_at(level);
    bins[i] = uint16_t(level >> shared::LEVEL_BIN_SHIFT);
  }
}

// One thread's scratch, and the row that it is working on.
class RowSampler {
 public:
  explicit RowSampler(int64_t length)
      : length_(length), maxima_(size_t(ceil_div(length, kLogitBlock))) {}

  const float* widened(const uint16_t* halves, bool is_f16) {
    widened_.resize(size_t(length_));
    widen_logits(widened_.data(), halves, length_, is_f16);
    return widened_.data();
  }

  // Finds the survivors, and returns whether there is one.
  bool filter(const float* logits, const RowRule& rule, bool draws) {
    logits_ = logits;
    find_block_maxima(maxima_.data(), logits, length_);
    greatest_ = *std::max_element(maxima_.begin(), maxima_.end());
    if (rule.is_valid == 0 || greatest_ == kMasked) return false;
    rule_ = shared::with_greatest(rule, greatest_);
    last_ = {std::numeric_limits<float>::lowest(), UINT32_MAX};

    const bool is_joint = rule.is_joint != 0 && rule.has_top_p != 0;
    const bool is_binned = rule.top_k == 0 && (rule.has_top_p != 0 || draws);
    const uint64_t whole = is_binned || is_joint ? fill_histogram() : 0;
    if (rule.top_k != 0) make_shortlist();
    if (rule.has_top_p == 0) return true;
    const uint64_t nucleus = shared::nucleus_of(is_joint ? whole : total_, rule_);
    if (nucleus <= total_) std::tie(last_, total_) = token_that_reaches(nucleus);
    return true;
  }

  bool survives(int64_t position) const {
    const float logit = logits_[position];
    return logit >= last_.logit && !(last_ < Token{logit, uint32_t(position)}) &&
           (rule_.least_weight == 0 || weight_of(logit) != 0);
  }

  std::pair<uint32_t, float> draw(uint64_t random) {
    const Token token = token_that_reaches(shared::drawn_weight(random, total_)).first;
    return {token.position, shared::log_share(weight_of(token.logit), total_)};
  }

 private:
  // It is 0 for a token that min_p drops.
  uint32_t weight_of(float logit) const {
    const uint32_t weight = shared::weight_at(shared::level_of(logit, greatest_, rule_.scale));
    return weight >= rule_.least_weight ? weight : 0;
  }

  // Returns the weight of the whole row.
  uint64_t fill_histogram() {
    histogram_.assign(shared::LEVEL_BINS + 1, 0);
    bins_.resize(size_t(length_));
    uint64_t whole = 0;
    for (int64_t at = 0; at < length_; at += kLogitBlock) {
      std::array<uint32_t, kLogitBlock> weights;
      const int64_t count = std::min(kLogitBlock, length_ - at);
      weigh_logits(weights.data(), &bins_[at], logits_ + at, count, greatest_, rule_.scale);
      for (int64_t i = 0; i < count; ++i) {
        whole += weights[i];
        histogram_[bins_[at + i]] += weights[i] >= rule_.least_weight ? weights[i] : 0;
      }
    }
    total_ = std::accumulate(histogram_.begin(), histogram_.end(), uint64_t{0});
    return whole;
  }

  // At least k logits reach the k-th greatest of the blocks' maxima.
  void make_shortlist() {
    const auto k = size_t(rule_.top_k);
    float floor = std::numeric_limits<float>::lowest();
    if (k <= maxima_.size()) {
      ranked_maxima_ = maxima_;
      const auto kth = ranked_maxima_.end() - ptrdiff_t(k);
      std::nth_element(ranked_maxima_.begin(), kth, ranked_maxima_.end());
      floor = std::max(floor, *kth);
    }
    tokens_.clear();
    for (int64_t at = 0; at < length_; at += kLogitBlock) {
      if (maxima_[at / kLogitBlock] < floor) continue;
      const int64_t end = std::min(at + kLogitBlock, length_);
      for (int64_t i = next_to_reach(logits_, at, end, floor); i < end;
           i = next_to_reach(logits_, i + 1, end, floor)) {
        tokens_.push_back({logits_[i], uint32_t(i)});
      }
    }
    if (tokens_.size() > k) {
      std::nth_element(tokens_.begin(), tokens_.begin() + ptrdiff_t(k), tokens_.end());
      tokens_.resize(k);
    }
    std::sort(tokens_.begin(), tokens_.end());
    last_ = tokens_.back();
    total_ = 0;
    for (const Token& token : tokens_) total_ += weight_of(token.logit);
  }

  // The token with which the weights, in order, first reach `wanted`; and their sum through it.
  std::pair<Token, uint64_t> token_that_reaches(uint64_t wanted) {
    uint64_t sum = 0;
    if (rule_.top_k == 0) {
      uint16_t bin = 0;
      for (; sum + histogram_[bin] < wanted; ++bin) sum += histogram_[bin];
      tokens_.clear();
      for (int64_t i = 0; i < length_; ++i) {
        if (bins_[i] == bin) tokens_.push_back({logits_[i], uint32_t(i)});
      }
      if (!std::is_sorted(tokens_.begin(), tokens_.end()))
        std::sort(tokens_.begin(), tokens_.end());
    }
    for (const Token& token : tokens_) {
      sum += weight_of(token.logit);
      if (sum >= wanted) return {token, sum};
    }
    fail(SCL_ERR_ARGUMENT, "logits changed during the call");
  }

  const int64_t length_;
  std::vector<float> maxima_, ranked_maxima_, widened_;
  std::vector<uint64_t> histogram_;
  std::vector<uint16_t> bins_;
  std::vector<Token> tokens_;

  const float* logits_ = nullptr;
  RowRule rule_{};
  float greatest_ = 0;
  Token last_{};        // no survivor comes after it
  uint64_t total_ = 0;  // of the survivors
};

template <class Key>
void sample_rows(Context& context, const SamplingJob& job) {
  Mapper mapper(context);
  const Key* logits = mapper.map<Key>(job.keys);
  Key* filtered = mapper.map<Key>(job.filtered);
  float* logprobs = mapper.map<float>(job.logprobs);
  const Integers tokens(mapper, job.tokens);
  const std::array floats{Integers(mapper, job.temperatures, 4), Integers(mapper, job.top_ps, 4),
                          Integers(mapper, job.min_ps, 4)};
  const std::array integers{Integers(mapper, job.seeds), Integers(mapper, job.offsets),
                            Integers(mapper, job.top_ks)};
  const auto masked = Key(job.order.infinity | Key{1} << (8 * sizeof(Key) - 1));

  const int64_t workers = workers_for(job);
  std::vector<RowSampler> samplers(size_t(workers), RowSampler(job.length));
  share_lines(job.lines, workers, [&](int64_t row, int64_t worker) {
    const auto own = [&](const Integers& array, auto scalar) {
      return array ? decltype(scalar)(array[row]) : scalar;
    };
    const shared::RowArguments& all = job.scalars;
    const shared::RowArguments given{own(integers[0], all.seed),
                                     own(integers[1], all.offset),
                                     own(integers[2], all.top_k),
                                     own(floats[0], all.temperature),
                                     own(floats[1], all.top_p),
                                     own(floats[2], all.min_p),
                                     all.is_joint};
    RowSampler& sampler = samplers[worker];
    const Key* line = logits + row * job.length;
    const float* numbers = nullptr;
    if constexpr (sizeof(Key) == 2) {
      numbers = sampler.widened(line, job.is_f16);
    } else {
      numbers = reinterpret_cast<const float*>(line);
    }
    const bool has_any =
        sampler.filter(numbers, shared::rule_for(given, uint64_t(job.length)), job.draws());
    if (!job.draws()) {
      Key* out = filtered + row * job.length;
      for (int64_t i = 0; i < job.length; ++i) {
        const Key key = has_any && sampler.survives(i) ? line[i] : masked;
        std::memcpy(out + i, &key, sizeof key);
      }
      return;
    }
    const uint64_t offset = given.offset + uint64_t(row) * job.offset_step();
    const auto [token, logprob] = has_any ? sampler.draw(shared::random_bits(given.seed, offset))
                                          : std::pair(0U, std::numeric_limits<float>::quiet_NaN());
    if (tokens) tokens.set(row, has_any ? token : UINT64_MAX);
    if (logprobs != nullptr) logprobs[row] = logprob;
  });
}

}  // namespace

void HostEngine::sample(const SamplingJob& job) {
  context_.log().note("path: host sampling");
  job.key_bytes == 2 ? sample_rows<uint16_t>(context_, job) : sample_rows<uint32_t>(context_, job);
}

}  // namespace scl::host
