#include "collective.h"

namespace scl::mpi {
namespace {

thread_local Costs last_costs{};

void require_outputs(std::initializer_list<Output> outputs) {
  std::string names;
  bool any_wanted = false;
  for (const Output* output = outputs.begin(); output != outputs.end(); ++output) {
    names += concat(names.empty() ? "" : " and ", output->name);
    if (output->handle == nullptr) continue;
    any_wanted = true;
    for (const Output* other = outputs.begin(); other != output; ++other) {
      if (other->handle != output->handle) continue;
      fail(SCL_ERR_ARGUMENT, output->name, " is the same pointer as ", other->name);
    }
  }
  if (any_wanted) return;
  fail(SCL_ERR_ARGUMENT, names,
       outputs.size() == 1 ? " is NULL" : " are NULL, so no output is wanted");
}

// Ranks that are in different functions would otherwise wait for each other in different steps.
int64_t fingerprint(std::string_view function) {
  uint64_t hash = 0;
  for (const char letter : function) hash = hash * 131 + uint8_t(letter);
  return int64_t(hash);
}

scl_status report(const char* function) noexcept {
  const Verdict verdict = current_verdict();
  return scl_set_error(verdict.status, function, verdict.cause.data());
}

}  // namespace

scl_status run_on_all(const char* function, MPI_Comm comm, std::initializer_list<Output> outputs,
                      const Work& work) noexcept try {
  Ranks ranks(comm);
  std::vector<Handle> arrays;
  try {
    require_outputs(outputs);
    ranks.require_same({{"the function that is called", fingerprint(function)}});
    arrays = work(ranks);
    ranks.end_phase(SCL_MPI_MERGE_NANOSECONDS);
  } catch (const Verdict&) {
    throw;
  } catch (...) {
    const Verdict own = current_verdict();
    ranks.roll_call(&own);
  }
  auto array = arrays.begin();
  for (const Output& output : outputs) {
    if (output.handle != nullptr) *output.handle = array->give_up();
    ++array;
  }
  last_costs = ranks.costs();
  free_idle_host_memory();
  return SCL_SUCCESS;
} catch (...) {
  free_idle_host_memory();
  return report(function);
}

}  // namespace scl::mpi

scl_status scl_mpi_last_cost(uint64_t* value, scl_mpi_counter counter) try {
  using namespace scl::mpi;
  const int32_t index = number_of(counter);
  if (value == nullptr) scl::fail(SCL_ERR_ARGUMENT, "value is NULL");
  if (index < 0 || index >= int32_t(last_costs.size())) {
    scl::fail(SCL_ERR_ARGUMENT, "counter is ", index, ", which is no scl_mpi_counter");
  }
  *value = last_costs[index];
  return SCL_SUCCESS;
} catch (...) {
  return scl::mpi::report("scl_mpi_last_cost");
}
