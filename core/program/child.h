#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string_view>
#include <thread>

#include "core/compile/child_process.h"
#include "core/program/program.h"
#include "core/program/protocol/channel.h"

namespace warpglass::program {

/// The user's program as a process. It is killed if it outlives this.
class Child {
 public:
  /// See Listener::on_output. Throws InputError if it cannot start.
  Child(compile::ChildProcess::Setup command, const Request& request, protocol::Channel& channel,
        const std::function<void(std::string_view)>& on_output);

  bool has_ended() { return process_->status().has_value(); }
  /// Throws Cancelled.
  void wait(const std::stop_token& stop);
  /// Says how it ended by itself, or else kills it. All of its output has then been passed on.
  void finish(report::Program& ending);

 private:
  std::optional<compile::ChildProcess> process_;
  protocol::Descriptor output_;
  std::jthread reader_;
};

}  // namespace warpglass::program
