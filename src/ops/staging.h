// Stands device memory in for wrapped host memory, which kernels cannot reach, for one call.
#pragma once

#include <vector>

#include "runtime/array.h"

namespace scl {

class Staging {
 public:
  // Uploads what the wrapped ones among `inputs` reach. Their storage is then on the device.
  explicit Staging(const std::vector<Array>& inputs);

  // What the call should write in place of `output`. `is_input` says that it is one of the inputs.
  Array stand_in(const Array& output, bool is_input);

  // Downloads the outputs, and waits for that.
  void finish();

 private:
  // Puts a device buffer in a wrapped storage's block while it lives.
  struct Upload {
    Upload(Storage host, Storage copy);
    ~Upload();
    Upload(const Upload&) = delete;
    Upload& operator=(const Upload&) = delete;

    Storage wrapped, device;
  };
  struct Download {
    Array wrapped, device;
  };

  std::map<Storage, Upload> uploads_;
  std::vector<Download> downloads_;
};

}  // namespace scl
