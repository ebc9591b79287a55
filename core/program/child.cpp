#include "core/program/child.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>

#include <csignal>

#include "core/base/errors.h"

namespace warpglass::program {
namespace {

constexpr std::chrono::milliseconds kWaitingStep{20};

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

Child::Child(compile::ChildProcess::Setup command, const Request& request, protocol::Channel& channel,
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

  command.folder = folder;
  command.settings.push_back(std::string(protocol::kChannelVariable) + "=1");
  command.descriptors = {{channel.far_socket.get(), protocol::kSocketDescriptor},
                         {channel.memory.get(), protocol::kMemoryDescriptor}};
  if (!request.reads_input)
    command.descriptors.emplace_back(compile::ChildProcess::kNullDevice, STDIN_FILENO);
  if (on_output) {
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
      command.descriptors.emplace_back(far_end.get(), stream);
  }
  try {
    process_.emplace(command);
  } catch (const std::system_error& error) {
    throw failure(error.code().value());
  }
  channel.far_socket = {};
  if (on_output) {
    reader_ = std::jthread([pipe = output_.get(), on_output](const std::stop_token& ended) {
      pass_on_output(pipe, on_output, ended);
    });
  }
}

void Child::wait(const std::stop_token& stop) {
  while (!process_->status(kWaitingStep)) {
    if (stop.stop_requested()) throw Cancelled();
  }
}

void Child::finish(report::Program& ending) {
  constexpr int kSignalled = 128;
  if (has_ended()) {
    const int status = *process_->status();
    ending.exit_status = WIFSIGNALED(status) ? kSignalled + WTERMSIG(status) : WEXITSTATUS(status);
    if (WIFSIGNALED(status)) ending.signal = strsignal(WTERMSIG(status));
    ending.interrupted |= WIFSIGNALED(status) && WTERMSIG(status) == SIGINT;  // Ctrl-C reaches it first
  }
  if (ending.interrupted || ending.signal) process_->kill();
  process_.reset();
  reader_ = {};
}

}  // namespace warpglass::program
