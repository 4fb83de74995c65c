// The frame of every collective call: the exception boundary, and outputs that are set on all ranks
// or on none.
#pragma once

#include <functional>
#include <initializer_list>

#include "arrays.h"
#include "ranks.h"

namespace scl::mpi {

struct Output {
  scl_array* handle;  // null where it is not wanted
  const char* name;
};

// `work` returns an array for each output. It has waited for them.
using Work = std::function<std::vector<Handle>(Ranks&)>;

scl_status run_on_all(const char* function, MPI_Comm comm, std::initializer_list<Output> outputs,
                      const Work& work) noexcept;

// A Work that refers to its body needs no memory, so making it cannot throw.
template <class Body>
scl_status collective(const char* function, MPI_Comm comm, std::initializer_list<Output> outputs,
                      const Body& body) noexcept {
  return run_on_all(function, comm, outputs, std::cref(body));
}

}  // namespace scl::mpi
