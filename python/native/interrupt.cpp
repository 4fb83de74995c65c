#include "interrupt.h"

#include <pthread.h>

#include <csignal>

#include "function.h"

namespace native {
namespace {

unsigned long main_thread = 0;
volatile std::sig_atomic_t is_holding_signals = 0;
volatile std::sig_atomic_t has_signal = 0;
struct sigaction programs_action;

// A driver that installs a handler during a call may pass signals on to this one ever after.
void on_interrupt(int number) {
  if (is_holding_signals != 0) {
    has_signal = 1;
  } else {
    PyErr_SetInterruptEx(number);
  }
}

void stop_holding_signals() {
  struct sigaction found {};
  sigaction(SIGINT, &programs_action, &found);
  if (found.sa_handler != on_interrupt) sigaction(SIGINT, &found, nullptr);
  is_holding_signals = 0;
}

void after_fork_in_child() {
  main_thread = PyThread_get_thread_ident();
  if (is_holding_signals != 0) stop_holding_signals();
}

}  // namespace

void set_main_thread(unsigned long thread) {
  main_thread = thread;
  pthread_atfork(nullptr, nullptr, after_fork_in_child);
}

InterruptWatch::InterruptWatch() {
  // A library from before the flag simply runs to the end.
  static const bool can_cancel = has_symbol("scl_set_interrupt_flag");
  if (!can_cancel || is_holding_signals != 0 || PyThread_get_thread_ident() != main_thread) return;
  sigaction(SIGINT, nullptr, &programs_action);
  if (programs_action.sa_handler == SIG_DFL || programs_action.sa_handler == SIG_IGN) return;

  struct sigaction action = programs_action;
  action.sa_flags &= ~(SA_SIGINFO | SA_RESETHAND);
  action.sa_handler = on_interrupt;
  has_signal = 0;
  is_holding_signals = 1;
  is_watching_ = true;
  sigaction(SIGINT, &action, nullptr);
  C_FUNCTION(scl_set_interrupt_flag)(&has_signal);
}

InterruptWatch::~InterruptWatch() {
  if (!is_watching_) return;
  C_FUNCTION(scl_set_interrupt_flag)(nullptr);
  stop_holding_signals();
  if (has_signal != 0) std::raise(SIGINT);
}

bool InterruptWatch::has_fired() const { return is_watching_ && has_signal != 0; }

}  // namespace native
