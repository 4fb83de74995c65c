#include "api/checks.h"
#include "api/guard.h"

using namespace scl;

scl_status scl_device_count(int* count) {
  return guard(__func__, [&] { require_pointer(count, "count") = int(devices().size()); });
}

scl_status scl_device_text(const char** text, int device, scl_device_text_field field) {
  return guard(__func__, [&] {
    const char*& result = require_pointer(text, "text");
    const Device& facts = require_device(device);
    switch (raw_value(field)) {
      case SCL_DEVICE_NAME: result = facts.name.c_str(); break;
      case SCL_DEVICE_VENDOR: result = facts.vendor.c_str(); break;
      case SCL_DEVICE_PLATFORM: result = facts.platform.c_str(); break;
      case SCL_DEVICE_DRIVER: result = facts.driver.c_str(); break;
      default: refuse_enum(field, "field", "scl_device_text_field");
    }
  });
}

scl_status scl_device_number(int64_t* number, int device, scl_device_number_field field) {
  return guard(__func__, [&] {
    int64_t& result = require_pointer(number, "number");
    const Device& facts = require_device(device);
    switch (raw_value(field)) {
      case SCL_DEVICE_KIND: result = facts.kind; break;
      case SCL_DEVICE_COMPUTE_UNITS: result = facts.compute_units; break;
      case SCL_DEVICE_MEMORY_BYTES: result = facts.memory_bytes; break;
      case SCL_DEVICE_LARGEST_ARRAY_BYTES: result = facts.largest_buffer_bytes; break;
      default: refuse_enum(field, "field", "scl_device_number_field");
    }
  });
}

scl_status scl_device_find(int* device, const char* selector) {
  return guard(__func__, [&] {
    int& result = require_pointer(device, "device");
    const bool is_default = selector == nullptr || *selector == '\0';
    result = (is_default ? default_device() : find_device(selector, "selector")).index;
  });
}
