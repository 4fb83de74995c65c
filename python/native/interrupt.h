// Ctrl-C during a call of the library. Python's own handler only leaves a note for the interpreter,
// which is not running then.
#pragma once

namespace native {

// Only the thread with this identifier gets Python's signals.
void set_main_thread(unsigned long thread);

// While one lives on the main thread, SIGINT sets the library's interrupt flag. The signal is held
// back, and the handler that the program chose gets it at the end.
class InterruptWatch {
 public:
  InterruptWatch();
  ~InterruptWatch();
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;

  bool has_fired() const;

 private:
  bool is_watching_ = false;
};

}  // namespace native
