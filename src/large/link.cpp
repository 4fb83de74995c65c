#include "large/link.h"

#include <algorithm>
#include <cstring>

#include "core/parallel.h"

namespace scl::large {
namespace {

// Goes through slices a stage at a time, and shares out the copying among the threads.
class SliceCursor {
 public:
  explicit SliceCursor(const Slices& slices) : next_(slices.begin()) {}

  void gather(std::byte* stage, int64_t bytes) {
    for_each_part(bytes, [&](const Slice& part, int64_t at) {
      std::memcpy(stage + at, part.data, size_t(part.bytes));
    });
  }

  void scatter(const std::byte* stage, int64_t bytes) {
    for_each_part(bytes, [&](const Slice& part, int64_t at) {
      std::memcpy(part.data, stage + at, size_t(part.bytes));
    });
  }

 private:
  template <class Copy>
  void for_each_part(int64_t bytes, const Copy& copy) {
    constexpr int64_t kPartBytes = 256 << 10;
    std::vector<std::pair<Slice, int64_t>> parts;
    for (int64_t at = 0; at < bytes;) {
      const int64_t size = std::min({kPartBytes, bytes - at, next_->bytes - used_});
      parts.push_back({{next_->data + used_, size}, at});
      at += size;
      used_ += size;
      if (used_ == next_->bytes) {
        ++next_;
        used_ = 0;
      }
    }
    parallel_for(int64_t(parts.size()), [&](int64_t i) { copy(parts[i].first, parts[i].second); });
  }

  Slices::const_iterator next_;
  int64_t used_ = 0;
};

}  // namespace

Link::Link(Context& context, bool overlaps) : context_(context) {
  if (!overlaps || context.device().kind == SCL_DEVICE_HOST) return;
  queue_ = cl::CommandQueue(context.queue().handle().getInfo<CL_QUEUE_CONTEXT>(),
                            context.device().handle);
  direct_ = make_opencl_memory(queue_, context.commands(), 0);
  if (context.tuning().staging_bytes > 0) pin_stages();
}

Link::~Link() {
  // A destructor cannot throw, and every copy that counts has been waited for.
  for (const Stage& stage : stages_) {
    if (stage.data == nullptr) continue;
    clEnqueueUnmapMemObject(queue_(), stage.buffer(), stage.data, 0, nullptr, nullptr);
  }
  if (queue_() != nullptr) clFinish(queue_());
}

void Link::pin_stages() {
  const int64_t bytes = context_.tuning().staging_bytes;
  try {
    for (Stage& stage : stages_) {
      stage.buffer = cl::Buffer(queue_.getInfo<CL_QUEUE_CONTEXT>(),
                                CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size_t(bytes));
      stage.data = static_cast<std::byte*>(queue_.enqueueMapBuffer(
          stage.buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size_t(bytes)));
    }
    stage_bytes_ = bytes;
  } catch (const cl::Error&) {
    return;  // without pinned memory, copies are only slower
  }
}

cl::Event Link::mark() {
  cl::Event event;
  context_.memory().settle();
  if (queue_() == nullptr) return event;
  context_.queue().handle().enqueueMarkerWithWaitList(nullptr, &event);
  context_.queue().handle().flush();
  return event;
}

void Link::wait(const cl::Event& mark) {
  if (mark() != nullptr) mark.wait();
  context_.commands().check();
}

void Link::upload(const Array& to, const Slices& from) {
  const Block& block = to.storage->block;
  if (stage_bytes_ == 0) {
    int64_t at = 0;
    for (const Slice& slice : from) {
      (direct_ != nullptr ? *direct_ : context_.memory()).write(block, at, slice.data, slice.bytes);
      at += slice.bytes;
    }
  } else {
    SliceCursor cursor(from);
    for (int64_t at = 0; at < to.bytes(); at += stage_bytes_) {
      Stage& stage = stage_at(at);
      const int64_t size = std::min(stage_bytes_, to.bytes() - at);
      wait(stage.transfer);
      cursor.gather(stage.data, size);
      queue_.enqueueWriteBuffer(block.buffer, CL_FALSE, size_t(at), size_t(size), stage.data,
                                nullptr, &stage.transfer);
      queue_.flush();
    }
    for (const Stage& stage : stages_) wait(stage.transfer);
  }
  // A blocking write promises only that the host's bytes have been read.
  if (direct_ != nullptr) direct_->finish();
}

void Link::download(const Slices& to, const Array& from) {
  const Block& block = from.storage->block;
  if (stage_bytes_ == 0) {
    int64_t at = 0;
    for (const Slice& slice : to) {
      (direct_ != nullptr ? *direct_ : context_.memory()).read(slice.data, block, at, slice.bytes);
      at += slice.bytes;
    }
    return;
  }
  const auto size_at = [&](int64_t at) { return std::min(stage_bytes_, from.bytes() - at); };
  SliceCursor cursor(to);
  int64_t asked = 0;
  for (int64_t at = 0; at < from.bytes(); at += stage_bytes_) {
    const int64_t ahead = std::min(from.bytes(), at + int64_t(stages_.size()) * stage_bytes_);
    for (; asked < ahead; asked += stage_bytes_) {
      queue_.enqueueReadBuffer(block.buffer, CL_FALSE, size_t(asked), size_t(size_at(asked)),
                               stage_at(asked).data, nullptr, &stage_at(asked).transfer);
    }
    queue_.flush();
    wait(stage_at(at).transfer);
    cursor.scatter(stage_at(at).data, size_at(at));
  }
}

}  // namespace scl::large
