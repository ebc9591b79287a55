#include "core/base/child_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/work_folder.h"

// The supervisor adopts the program's orphans, so that it can find every descendant. It sends the errno of
// the exec and later the program's exit status, and waits for a command. End of file on the socket means that
// its parent has died.
namespace warpglass {
namespace {

namespace fs = std::filesystem;

constexpr char kReleaseCommand = 'r';
constexpr char kKillCommand = 'k';

void send_number(int socket, int number) { send(socket, &number, sizeof number, MSG_NOSIGNAL); }

std::optional<int> receive_number(int socket) {
  int number = 0;
  ssize_t bytes = 0;
  while ((bytes = recv(socket, &number, sizeof number, MSG_WAITALL)) < 0 && errno == EINTR) {
  }
  return bytes == sizeof number ? std::optional(number) : std::nullopt;
}

/// The numeric entries of a folder under /proc.
std::vector<int> numbers_in(const char* folder) {
  std::vector<int> numbers;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (const auto number = parse_unsigned(entry->path().filename().native())) numbers.push_back(*number);
  }
  return numbers;
}

std::vector<int> own_children() {
  std::vector<int> processes = numbers_in("/proc");
  std::erase_if(processes, [](int process) {
    siginfo_t ignored;
    return waitid(P_PID, process, &ignored, WEXITED | WNOHANG | WNOWAIT) != 0;
  });
  return processes;
}

/// When a child dies, this process adopts its children, so the loop repeats until none are left.
void end_descendants(std::chrono::milliseconds grace) {
  const auto deadline = std::chrono::steady_clock::now() + grace;
  std::vector<int> asked;
  for (bool are_left = true; are_left;) {
    are_left = false;
    const bool is_late = std::chrono::steady_clock::now() >= deadline;
    for (const int child : own_children()) {
      const bool was_asked = std::ranges::count(asked, child) != 0;
      if (!was_asked) asked.push_back(child);
      // A child that runs as another user, through sudo, cannot be signalled and is not waited for.
      are_left |= ::kill(child, is_late ? SIGKILL : (was_asked ? 0 : SIGTERM)) == 0;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  }
}

/// Returns only if it fails, with errno set.
void become_program(ChildProcess::Setup& setup, const sigset_t& mask, int& report) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (setup.has_own_group) setpgid(0, 0);
  // Every source is first moved above the targets, since one's target may be another's source.
  int above = 0;
  for (const auto& [from, to] : setup.descriptors) above = std::max(above, to + 1);
  if (const int moved = fcntl(report, F_DUPFD_CLOEXEC, above); moved >= 0) report = moved;
  for (auto& [from, to] : setup.descriptors) {
    if (from == ChildProcess::kNullDevice) from = open("/dev/null", O_RDWR | O_CLOEXEC);
    from = fcntl(from, F_DUPFD_CLOEXEC, above);
  }
  for (const auto& [from, to] : setup.descriptors) {
    if (dup2(from, to) < 0) return;
  }
  if (!setup.folder.empty() && chdir(setup.folder.c_str()) != 0) return;
  for (std::string& setting : setup.environment) putenv(setting.data());
  std::vector<char*> words(setup.argv.size() + 1);
  std::ranges::transform(setup.argv, words.begin(), [](std::string& word) { return word.data(); });
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  // execvp would hand a file of no known format to a shell.
  const bool is_path = setup.program.find('/') != std::string::npos;
  (is_path ? execv : execvp)(setup.program.c_str(), words.data());
}

/// Returns an errno, or 0.
int start_program(ChildProcess::Setup& setup, const sigset_t& mask, pid_t& program) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return errno;
  program = fork();
  if (program < 0) return errno;
  if (program == 0) {
    become_program(setup, mask, ends[1]);
    send_number(ends[1], errno);
    _exit(EXIT_FAILURE);
  }
  close(ends[1]);
  return receive_number(ends[0]).value_or(0);
}

/// Runs in the forked process, with every signal blocked.
[[noreturn]] void supervise(ChildProcess::Setup& setup, const sigset_t& mask, int socket,
                            const std::vector<fs::path>& folders) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_NAME, "wg-supervisor");  // so that `killall warpglass` does not kill it
  std::signal(SIGCHLD, SIG_DFL);
  pid_t program = 0;
  const int error = start_program(setup, mask, program);
  setpgid(0, 0);  // nor does a kill of the whole process group
  for (const int descriptor : numbers_in("/proc/self/fd")) {
    if (descriptor != socket) close(descriptor);
  }
  send_number(socket, error);

  sigset_t endings;
  sigemptyset(&endings);
  sigaddset(&endings, SIGCHLD);
  std::array<pollfd, 2> awaited{{{socket, POLLIN, 0}, {signalfd(-1, &endings, SFD_NONBLOCK), POLLIN, 0}}};
  while (awaited[0].revents == 0) {
    for (signalfd_siginfo ignored; read(awaited[1].fd, &ignored, sizeof ignored) > 0;) {
    }
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == program) send_number(socket, status);
    }
    poll(awaited.data(), awaited.size(), -1);
  }
  char command = 0;
  const bool is_orphan = recv(socket, &command, 1, 0) != 1;
  if (command != kReleaseCommand) end_descendants(setup.grace);
  for (const fs::path& folder : folders) {
    if (std::error_code ignored; is_orphan) fs::remove_all(folder, ignored);
  }
  _exit(EXIT_SUCCESS);
}

/// A process that the program left behind may keep the pipe open, so this does not wait for end of file.
void forward_output(const std::stop_token& program_ended, int pipe,
                    const std::function<void(std::string_view)>& on_output) {
  std::string text(size_t{1} << 16, '\0');  // the capacity of a pipe
  for (bool is_last = false; !is_last;) {
    is_last = program_ended.stop_requested();
    pollfd waiting{pipe, POLLIN, 0};
    if (poll(&waiting, 1, is_last ? 0 : 50) <= 0) continue;
    const ssize_t bytes = read(pipe, text.data(), text.size());
    if (bytes == 0) break;
    if (bytes > 0) on_output({text.data(), static_cast<size_t>(bytes)});
  }
  close(pipe);
}

}  // namespace

ChildProcess::ChildProcess(Setup setup) {
  std::array pipe{-1, -1};
  if (setup.on_output) {
    if (pipe2(pipe.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) setup.descriptors.emplace_back(pipe[1], stream);
  }
  int error = start_supervisor(setup);
  if (setup.on_output) {
    close(pipe[1]);
    try {
      if (error == 0) output_reader_ = std::jthread(forward_output, pipe[0], std::move(setup.on_output));
    } catch (const std::system_error& failure) {
      error = failure.code().value();
    }
    if (error != 0) close(pipe[0]);
  }
  if (error == 0) return;
  dismiss_supervisor(kKillCommand);
  throw std::system_error(error, std::generic_category());
}

int ChildProcess::start_supervisor(Setup& setup) {
  const std::vector<fs::path> folders = WorkFolder::all();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return errno;
  sigset_t every;
  sigset_t mask;
  sigfillset(&every);
  pthread_sigmask(SIG_SETMASK, &every, &mask);
  supervisor_ = fork();
  if (supervisor_ == 0) supervise(setup, mask, ends[1], folders);
  const int fork_error = errno;
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  close(ends[1]);
  socket_ = ends[0];
  return supervisor_ < 0 ? fork_error : receive_number(socket_).value_or(ECHILD);
}

std::optional<int> ChildProcess::status(std::chrono::milliseconds timeout) {
  pollfd awaited{socket_, POLLIN, 0};
  if (!status_ && poll(&awaited, 1, static_cast<int>(timeout.count())) > 0)
    status_ = receive_number(socket_).value_or(SIGKILL);
  return status_;
}

std::optional<int> ChildProcess::wait(const std::stop_token& stop,
                                      std::optional<std::chrono::milliseconds> timeout) {
  const auto start = std::chrono::steady_clock::now();
  while (!status(std::chrono::milliseconds(10))) {
    if (stop.stop_requested()) throw Cancelled();
    if (timeout && std::chrono::steady_clock::now() - start > *timeout) break;
  }
  return status_;
}

void ChildProcess::finish() {
  dismiss_supervisor(status() ? kReleaseCommand : kKillCommand);
  status_ = status_.value_or(SIGKILL);
  output_reader_ = {};
}

void ChildProcess::kill() {
  status_ = status().value_or(SIGKILL);
  dismiss_supervisor(kKillCommand);
}

void ChildProcess::dismiss_supervisor(char command) {
  if (socket_ < 0) return;
  send(socket_, &command, 1, MSG_NOSIGNAL);
  while (supervisor_ > 0 && waitpid(supervisor_, nullptr, 0) < 0 && errno == EINTR) {
  }
  close(std::exchange(socket_, -1));
}

ProcessResult run_program(const fs::path& program, const std::vector<std::string>& arguments,
                          const fs::path& folder, std::chrono::milliseconds time_limit,
                          const std::stop_token& stop) {
  constexpr size_t kMaxOutputBytes = 1 << 20;
  if (stop.stop_requested()) throw Cancelled();
  const fs::path log = folder / kOutputFile;
  fs::remove(log);
  try {
    const std::unique_ptr<FILE, int (*)(FILE*)> output(std::fopen(log.c_str(), "we"), std::fclose);
    if (!output) throw std::system_error(errno, std::generic_category());
    std::vector<std::string> argv = arguments;
    argv.insert(argv.begin(), program.string());
    ChildProcess child({.program = program.string(),
                        .argv = std::move(argv),
                        .environment = {"TMPDIR=" + folder.string()},
                        .folder = folder,
                        .descriptors = {{ChildProcess::kNullDevice, STDIN_FILENO},
                                        {fileno(output.get()), STDOUT_FILENO},
                                        {fileno(output.get()), STDERR_FILENO}},
                        .has_own_group = true});
    const std::optional<int> status = child.wait(stop, time_limit);
    if (!status) return {.timed_out = true};
    return {.succeeded = *status == 0, .output = first_bytes(log, kMaxOutputBytes)};
  } catch (const std::system_error& error) {
    throw MissingToolError(fmt::format("cannot start {}: {}", program.string(), error.code().message()));
  }
}

}  // namespace warpglass
