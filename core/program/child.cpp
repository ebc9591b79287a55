#include "core/program/child.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>

#include <csignal>

#include "core/support/errors.h"

namespace warpglass::program {
namespace {

constexpr std::chrono::milliseconds kWaitingStep{5};

/// A process that the program left behind may keep the pipe open, so the end of the output is not awaited.
void pass_on_output(int pipe, const std::function<void(std::string_view)>& on_output,
                    const std::stop_token& program_ended) {
  std::string text(size_t{1} << 16, '\0');  // what a pipe holds
  for (bool is_last = false; !is_last;) {
    is_last = program_ended.stop_requested();
    pollfd waiting{pipe, POLLIN, 0};
    if (poll(&waiting, 1, is_last ? 0 : 50) <= 0) continue;
    const ssize_t bytes = read(pipe, text.data(), text.size());
    if (bytes == 0) return;
    if (bytes > 0) on_output({text.data(), static_cast<size_t>(bytes)});
  }
}

}  // namespace

Child::Child(const protocol::Command& command, const Request& request, protocol::Channel& channel,
             const std::function<void(std::string_view)>& on_output) {
  const std::filesystem::path& folder = request.working_folder;
  const auto failure = [&](int error) {
    return InputError(fmt::format("cannot start {}{}: {}", command.words.front(),
                                  folder.empty() ? "" : " in " + folder.string(), std::strerror(error)));
  };
  std::array<int, 2> pipe{-1, -1};
  if (on_output && pipe2(pipe.data(), O_CLOEXEC) != 0) throw failure(errno);
  output_ = protocol::Descriptor(pipe[0]);
  const protocol::Descriptor far_end(pipe[1]);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!request.reads_input)
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (on_output) {
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
      posix_spawn_file_actions_adddup2(&actions, far_end.get(), stream);
  }
  if (!folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  if (const int error = protocol::start_with_channel(command, channel, actions, id_); error != 0)
    throw failure(error);
  if (on_output) {
    reader_ = std::jthread([pipe = output_.get(), on_output](const std::stop_token& ended) {
      pass_on_output(pipe, on_output, ended);
    });
  }
}

Child::~Child() { kill_if_running(); }

bool Child::has_ended() {
  int status = 0;
  if (!status_ && waitpid(id_, &status, WNOHANG) != 0) status_ = status;
  return status_.has_value();
}

void Child::wait(const std::stop_token& stop) {
  while (!has_ended()) {
    if (stop.stop_requested()) throw Cancelled();
    std::this_thread::sleep_for(kWaitingStep);
  }
}

void Child::kill_if_running() {
  if (has_ended()) return;
  kill(id_, SIGKILL);
  while (!has_ended()) std::this_thread::sleep_for(kWaitingStep);
}

void Child::finish(report::Program& ending) {
  constexpr int kSignalled = 128;
  if (has_ended()) {
    const int status = *status_;
    ending.exit_status = WIFSIGNALED(status) ? kSignalled + WTERMSIG(status) : WEXITSTATUS(status);
    if (WIFSIGNALED(status)) ending.signal = strsignal(WTERMSIG(status));
    ending.interrupted |= WIFSIGNALED(status) && WTERMSIG(status) == SIGINT;  // Ctrl-C reaches it first
  }
  kill_if_running();
  reader_ = {};
}

}  // namespace warpglass::program
