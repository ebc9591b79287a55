#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string_view>
#include <thread>

#include "core/program/channel.h"
#include "core/program/program.h"

namespace warpglass::program {

/// The user's program as a process. It is killed if it outlives this.
class Child {
 public:
  /// See Listener::on_output. Throws InputError if it cannot start.
  Child(const protocol::Command& command, const Request& request, protocol::Channel& channel,
        const std::function<void(std::string_view)>& on_output);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  bool has_ended();
  /// Throws Cancelled.
  void wait(const std::stop_token& stop);
  /// Says how it ended by itself, or else kills it. All of its output has then been passed on.
  void finish(report::Program& ending);

 private:
  void kill_if_running();

  pid_t id_ = 0;
  std::optional<int> status_;
  protocol::Descriptor output_;
  std::jthread reader_;
};

}  // namespace warpglass::program
