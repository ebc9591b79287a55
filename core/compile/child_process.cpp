#include "core/compile/child_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "core/base/text.h"
#include "core/compile/tools.h"

// The supervisor adopts the program's orphans, so that it can find every descendant. It sends the errno of
// the start and then the program's status, and awaits an order. The socket's end means that this process
// died.
namespace warpglass::compile {
namespace {

namespace fs = std::filesystem;

constexpr char kReleaseOrder = 'r';
constexpr char kKillOrder = 'k';

void send_number(int socket, int number) { send(socket, &number, sizeof number, MSG_NOSIGNAL); }

std::optional<int> receive_number(int socket) {
  int number = 0;
  ssize_t bytes = 0;
  while ((bytes = recv(socket, &number, sizeof number, MSG_WAITALL)) < 0 && errno == EINTR) {
  }
  return bytes == sizeof number ? std::optional(number) : std::nullopt;
}

/// The entries of a folder of /proc that are numbers.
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

/// Each child that dies hands its own children to this process, so generation follows generation.
void end_descendants(std::chrono::milliseconds grace) {
  const auto deadline = std::chrono::steady_clock::now() + grace;
  std::vector<int> asked;
  for (bool are_left = true; are_left;) {
    are_left = false;
    const bool is_late = std::chrono::steady_clock::now() >= deadline;
    for (const int child : own_children()) {
      const bool was_asked = std::ranges::count(asked, child) != 0;
      if (!was_asked) asked.push_back(child);
      // One that has become another user's, through sudo, takes no signal and is not waited for.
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
  for (std::string& setting : setup.settings) putenv(setting.data());
  std::vector<char*> words(setup.words.size() + 1);
  std::ranges::transform(setup.words, words.begin(), [](std::string& word) { return word.data(); });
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
                            const std::vector<fs::path>& work_folders) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_NAME, "wg-supervisor");  // so that `killall warpglass` leaves it its work
  std::signal(SIGCHLD, SIG_DFL);
  pid_t program = 0;
  const int error = start_program(setup, mask, program);
  setpgid(0, 0);  // and so does a kill of the whole job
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
  char order = 0;
  const bool is_orphan = recv(socket, &order, 1, 0) != 1;
  if (order != kReleaseOrder) end_descendants(setup.grace);
  for (const fs::path& folder : work_folders) {
    if (std::error_code ignored; is_orphan) fs::remove_all(folder, ignored);
  }
  _exit(EXIT_SUCCESS);
}

}  // namespace

ChildProcess::ChildProcess(Setup setup) {
  const std::vector<fs::path> work_folders = WorkFolder::all();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category());
  sigset_t every;
  sigset_t mask;
  sigfillset(&every);
  pthread_sigmask(SIG_SETMASK, &every, &mask);
  supervisor_ = fork();
  if (supervisor_ == 0) supervise(setup, mask, ends[1], work_folders);
  const int fork_error = errno;
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  close(ends[1]);
  socket_ = ends[0];
  if (const int error = supervisor_ < 0 ? fork_error : receive_number(socket_).value_or(ECHILD); error != 0) {
    dismiss_supervisor(kKillOrder);
    throw std::system_error(error, std::generic_category());
  }
}

ChildProcess::~ChildProcess() { dismiss_supervisor(status() ? kReleaseOrder : kKillOrder); }

std::optional<int> ChildProcess::status(std::chrono::milliseconds patience) {
  pollfd awaited{socket_, POLLIN, 0};
  if (!status_ && poll(&awaited, 1, static_cast<int>(patience.count())) > 0)
    status_ = receive_number(socket_).value_or(SIGKILL);
  return status_;
}

void ChildProcess::kill() {
  status_ = status().value_or(SIGKILL);
  dismiss_supervisor(kKillOrder);
}

void ChildProcess::dismiss_supervisor(char order) {
  if (socket_ < 0) return;
  send(socket_, &order, 1, MSG_NOSIGNAL);
  while (supervisor_ > 0 && waitpid(supervisor_, nullptr, 0) < 0 && errno == EINTR) {
  }
  close(std::exchange(socket_, -1));
}

}  // namespace warpglass::compile
