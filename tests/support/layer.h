// The entry points of an OpenCL layer, which the loader takes from OPENCL_LAYERS. One file of a
// module includes this, and defines replace_calls.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <algorithm>
#include <cstring>
#include <string>

namespace layer {

// The next layer, or the driver. It is hidden, or all layers in a process would share it.
[[gnu::visibility("hidden")]] inline cl_icd_dispatch below;

// Puts the layer's own functions in a copy of `below`.
[[gnu::visibility("hidden")]] void replace_calls(cl_icd_dispatch& calls);

// The text that clCreateProgramWithSource is given.
inline std::string joined_source(cl_uint count, const char** parts, const size_t* lengths) {
  std::string source;
  for (cl_uint i = 0; i < count; ++i) {
    source.append(parts[i], lengths != nullptr && lengths[i] != 0 ? lengths[i] : strlen(parts[i]));
  }
  return source;
}

// The last three arguments of every query.
struct Answer {
  cl_int give(const void* data, size_t bytes) const {
    if (to != nullptr && room < bytes) return CL_INVALID_VALUE;
    if (to != nullptr) std::memcpy(to, data, bytes);
    if (size != nullptr) *size = bytes;
    return CL_SUCCESS;
  }
  cl_int text(const std::string& text) const { return give(text.c_str(), text.size() + 1); }
  template <class Number>
  cl_int number(Number value) const {
    return give(&value, sizeof value);
  }

  size_t room;
  void* to;
  size_t* size;
};

}  // namespace layer

// NOLINTBEGIN(misc-definitions-in-headers)
cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void* param_value,
                      size_t* param_value_size_ret) {
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  return layer::Answer{param_value_size, param_value, param_value_size_ret}
      .number<cl_layer_api_version>(CL_LAYER_API_VERSION_100);
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                   cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch_ret) {
  static cl_icd_dispatch calls;
  *num_entries_ret = std::min<cl_uint>(num_entries, sizeof calls / sizeof(void*));
  std::memcpy(&layer::below, target_dispatch, *num_entries_ret * sizeof(void*));
  calls = layer::below;
  layer::replace_calls(calls);
  *layer_dispatch_ret = &calls;
  return CL_SUCCESS;
}
// NOLINTEND(misc-definitions-in-headers)
