// The speed of a device's memory.
#pragma once

namespace bench {

// The bytes that a large copy reads and writes in a microsecond, at best.
double copy_rate(int device);

}  // namespace bench
