// Draws a cloud of round splats for a camera that circles it, and writes the last frame as a PPM.
// Each frame culls, keys, sorts and bounds the splats on the device, and none waits for the host.
// Usage: sort-cl-draw-splats [PICTURE]
#define CL_TARGET_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <sortcl/opencl.h>
#include <CL/opencl.hpp>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <random>
#include <sortcl/sortcl.hpp>

namespace {

constexpr int kSplats = 6000, kFrames = 12;
constexpr int kSide = 256, kTileSide = 16, kTileBits = 8, kDepthBits = 16;

// A splat is no wider than a tile, so it touches at most four. It has a slot for each.
constexpr int kSlots = 4 * kSplats;

constexpr const char* kKernels = R"(
#define ACROSS (SIDE / TILE_SIDE)

// A spot is a splat on the screen: its middle and its radius. A key is a tile above a depth.
kernel void project(global float4* spots, global uint* keys, global uchar* is_seen,
                    global uint* seen_keys, const global float4* splats, float angle) {
  const int slot = get_global_id(0);
  const float4 splat = splats[slot / 4];
  const float2 side = (float2)(cos(angle), sin(angle));
  const float depth = 2.6f + splat.z * side.x - splat.x * side.y + 0.7f * splat.y;
  const float scale = 1.1f * SIDE / fmax(depth, 0.1f);
  const float2 flat = (float2)(dot(splat.xz, side), 0.7f * splat.y - 0.7f * (splat.z * side.x - splat.x * side.y));
  const float2 middle = SIDE / 2 + scale * flat;
  const float radius = fmin(scale * splat.w, TILE_SIDE / 2.0f);
  const int2 tile = convert_int2_rtn((middle - radius) / TILE_SIDE) + (int2)(slot % 2, slot / 2 % 2);

  if (slot % 4 == 0) spots[slot / 4] = (float4)(middle, radius, 0);
  keys[slot] = (uint)(tile.y * ACROSS + tile.x) << DEPTH_BITS | convert_ushort_sat(depth * 8192);
  is_seen[slot] = depth > 0.1f && all(tile >= 0 && tile < ACROSS) &&
                  all(convert_float2(tile * TILE_SIDE) < middle + radius);
  seen_keys[slot] = UINT_MAX;  // so that the slots which stay empty come after every tile
}

// Each pixel blends its tile's splats, from the nearest on.
kernel void blend(global uchar* picture, const global uint* starts, const global uint* slots,
                  const global float4* spots, const global float4* splats) {
  const int2 pixel = (int2)(get_global_id(0) % SIDE, get_global_id(0) / SIDE);
  const int tile = pixel.y / TILE_SIDE * ACROSS + pixel.x / TILE_SIDE;
  float3 colour = 0;
  float clear = 1;
  for (uint i = starts[tile]; i < starts[tile + 1] && clear > 0.01f; ++i) {
    const float4 spot = spots[slots[i] / 4];
    const float reach = distance(convert_float2(pixel) + 0.5f, spot.xy) / spot.z;
    const float cover = 0.9f * fmax(1 - reach * reach, 0);
    colour += clear * cover * (0.55f + splats[slots[i] / 4].xyz * (float3)(0.35f, -1.2f, 0.35f));
    clear *= 1 - cover;
  }
  vstore3(convert_uchar3_sat(255 * colour), get_global_id(0), picture);
}
)";

// Points on a knot, each with a radius.
std::vector<float> make_splats() {
  std::mt19937 random(1);
  std::normal_distribution<float> jitter(0, 0.04F);
  std::vector<float> splats;
  for (int i = 0; i < kSplats; ++i) {
    const float turn = 6.2832F * float(i) / kSplats;
    const float reach = 0.85F + 0.35F * std::cos(3 * turn);
    splats.insert(splats.end(), {reach * std::cos(2 * turn) + jitter(random),
                                 0.3F * std::sin(3 * turn) + jitter(random),
                                 reach * std::sin(2 * turn) + jitter(random), 0.04F});
  }
  return splats;
}

// A new array starts at the front of its buffer.
cl::Buffer buffer_of(const sortcl::Array& array) {
  cl_mem memory = nullptr;
  size_t offset = 0;
  sortcl::check(scl_array_to_cl(&memory, &offset, array));
  return cl::Buffer(memory);
}

cl::CommandQueue default_queue() {
  cl_command_queue queue = nullptr;
  sortcl::check(scl_context_to_cl(&queue, nullptr));
  return cl::CommandQueue(queue);
}

std::vector<uint32_t> first_key_of_each_tile() {
  std::vector<uint32_t> keys;
  for (uint32_t tile = 0; tile <= 1 << kTileBits; ++tile) keys.push_back(tile << kDepthBits);
  return keys;
}

class Renderer {
 public:
  Renderer() : program_(queue_.getInfo<CL_QUEUE_CONTEXT>(), kKernels) {
    const std::string sizes = "-DSIDE=" + std::to_string(kSide) +
                              " -DTILE_SIDE=" + std::to_string(kTileSide) +
                              " -DDEPTH_BITS=" + std::to_string(kDepthBits);
    program_.build(sizes.c_str());
  }

  // The renderer's kernels and the library's share one queue, so they run in this order.
  void draw(float angle) {
    using sortcl::into;
    launch("project", kSlots, buffer_of(spots_), buffer_of(keys_), buffer_of(is_seen_),
           buffer_of(seen_keys_), buffer_of(splats_), angle);
    sortcl::compress_into(seen_keys_, is_seen_, keys_, into(count_));
    sortcl::compress_into(seen_slots_, is_seen_, {}, into(count_));
    sortcl::sort_with(seen_keys_, seen_slots_, {0, kTileBits + kDepthBits, count_}, 0,
                      SCL_ASCENDING, into(seen_keys_, seen_slots_));
    sortcl::search_sorted(seen_keys_, tile_keys_, SCL_LOWER, SCL_ASCENDING, into(starts_));
    launch("blend", size_t{kSide} * kSide, buffer_of(picture_), buffer_of(starts_),
           buffer_of(seen_slots_), buffer_of(spots_), buffer_of(splats_));
  }

  // Checks the last frame's order against the host's, and returns how many slots were seen.
  size_t verify() const {
    const auto keys = keys_.read<uint32_t>();
    const auto is_seen = is_seen_.read<uint8_t>();
    std::vector<uint32_t> expected;
    for (uint32_t slot = 0; slot < kSlots; ++slot) {
      if (is_seen[slot] != 0) expected.push_back(slot);
    }
    std::stable_sort(expected.begin(), expected.end(),
                     [&](uint32_t a, uint32_t b) { return keys[a] < keys[b]; });
    if (starts_.read<uint32_t>().back() != expected.size() ||
        !std::equal(expected.begin(), expected.end(), seen_slots_.read<uint32_t>().begin())) {
      throw std::runtime_error("The tiles do not hold their splats in order.");
    }
    return expected.size();
  }

  void write(const std::string& path) const {
    const auto pixels = picture_.read<uint8_t>();
    std::ofstream file(path, std::ios::binary);
    file << "P6\n"
         << kSide << ' ' << kSide << "\n255\n"
         << std::string(pixels.begin(), pixels.end());
    if (!file.flush()) throw std::runtime_error("Cannot write " + path + ".");
  }

 private:
  template <class... Arguments>
  void launch(const char* name, size_t threads, const Arguments&... arguments) {
    cl::KernelFunctor<Arguments...>(program_, name)(cl::EnqueueArgs(queue_, threads), arguments...);
  }

  cl::CommandQueue queue_ = default_queue();
  cl::Program program_;
  sortcl::Array splats_{make_splats()}, tile_keys_{first_key_of_each_tile()};
  sortcl::Array spots_{SCL_F32, {4, kSplats}}, keys_{SCL_U32, {kSlots}}, is_seen_{SCL_U8, {kSlots}};
  sortcl::Array seen_keys_{SCL_U32, {kSlots}}, seen_slots_{SCL_U32, {kSlots}}, count_{SCL_U32, {1}};
  sortcl::Array starts_{SCL_U32, {(1 << kTileBits) + 1}}, picture_{SCL_U8, {3, kSide, kSide}};
};

}  // namespace

int main(int argc, char** argv) try {
  const std::string path = argc > 1 ? argv[1] : "splats.ppm";
  Renderer renderer;
  for (int frame = 0; frame < kFrames; ++frame) renderer.draw(0.1F * float(frame));
  const size_t seen = renderer.verify();
  renderer.write(path);
  std::cout << "Drew " << kFrames << " frames. The last has " << seen << " of " << kSlots
            << " slots in verified order, and is in " << path << ".\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
