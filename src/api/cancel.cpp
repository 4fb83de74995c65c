#include "core/cancel.h"

#include <sortcl/sortcl.h>

void scl_set_cancel_flag(const volatile int* flag) { scl::callers_flags() = {nullptr, flag}; }

void scl_set_interrupt_flag(const volatile int* flag) { scl::callers_flags() = {flag, flag}; }
