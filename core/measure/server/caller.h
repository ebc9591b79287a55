#pragma once

#include <chrono>
#include <cstdio>
#include <mutex>
#include <optional>
#include <string>

#include "core/measure/protocol.h"

namespace warpglass::measure {

/// A server's link to its caller, over standard input and output. There is one in a process, and it ends the
/// process when the caller has gone or work is overdue, which is the only way to stop a kernel.
class Caller {
 public:
  Caller();

  void send(Message message);

  template <typename Wanted>
  Wanted expect() {
    Message message = receive();
    if (auto* wanted = std::get_if<Wanted>(&message)) return std::move(*wanted);
    throw out_of_turn();
  }

  /// Unless another call comes within that time, sends the failure and ends the process.
  void set_deadline(std::chrono::seconds time, Failure failure);
  [[noreturn]] void end_with(Message message);

  /// What kernels have printed since the last call.
  std::string take_printed();

 private:
  Message receive();
  void write_all(std::string_view bytes) const;
  void watch();

  int output_;
  FILE* printed_;
  std::mutex mutex_;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  Failure overdue_;
};

}  // namespace warpglass::measure
