#pragma once

#include <chrono>
#include <cstdio>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/base/child_process.h"
#include "core/measure/client/measure.h"
#include "core/measure/protocol.h"

namespace warpglass::measure {

/// The command line that starts a server for the target. Throws InputError for a bad prefix.
std::vector<std::string> server_command(const Target& target);

/// A running `warpglass measure --serve`, local or behind a command prefix. The destructor ends it.
/// Everything here throws a Failure, or Cancelled.
class ServerProcess {
 public:
  /// After its greeting, the server may be silent for no longer than `timeout`.
  ServerProcess(const Target& target, std::chrono::seconds timeout, std::stop_token stop);
  ~ServerProcess();
  ServerProcess(const ServerProcess&) = delete;
  ServerProcess& operator=(const ServerProcess&) = delete;

  /// Waits for as long as the prefix takes, since it may queue or ask for a password.
  void await_greeting();
  void send(Message message);
  /// Throws the message if it is a Failure.
  Message receive();

  template <typename Wanted>
  Wanted expect() {
    Message message = receive();
    if (auto* wanted = std::get_if<Wanted>(&message)) return std::move(*wanted);
    throw out_of_turn();
  }

 private:
  void await(int socket, short event);
  void read_more();
  [[noreturn]] void explain_end();

  std::vector<std::string> command_;
  bool is_remote_;
  std::chrono::seconds timeout_;
  std::stop_token stop_;
  std::unique_ptr<FILE, int (*)(FILE*)> errors_;
  int input_ = -1;
  int output_ = -1;
  std::optional<ChildProcess> process_;
  bool has_greeted_ = false;
  std::string unread_;
};

}  // namespace warpglass::measure
