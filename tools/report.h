// What we need to know of a device that we have not tried.
#pragma once

#include <sortcl/sortcl.hpp>

// Runs the kernel tour and a short benchmark on the default device, and prints their results.
// `program` is how sortcl-info was started. It returns whether every answer was right.
bool print_report(const sortcl::Device& device, const std::string& program);
