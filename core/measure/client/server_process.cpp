#include "core/measure/client/server_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace warpglass::measure {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMaxBannerBytes = 1 << 20;
constexpr long kMaxErrorBytes = 2000;
constexpr int kShellsNotFound = 127;

std::vector<std::string> words_of(const std::string& prefix) {
  wordexp_t expansion;
  if (wordexp(prefix.c_str(), &expansion, WRDE_NOCMD) != 0) {
    throw InputError(fmt::format(
        "cannot read '{}' as a command prefix: close its quotes, and quote any of | & ; < > ( ) {{ }} `",
        prefix));
  }
  std::vector<std::string> words(expansion.we_wordv, expansion.we_wordv + expansion.we_wordc);
  wordfree(&expansion);
  return words;
}

/// A leading ~/ is left for that shell to expand.
std::string quoted_for_shell(std::string_view word) {
  std::string text = word.starts_with("~/") ? "~/'" : "'";
  for (const char letter : word.substr(text.size() - 1))
    text += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return text + '\'';
}

[[noreturn]] void fail_to_start(const std::string& program, int error) {
  throw Failure{Failure::Kind::machine, fmt::format("cannot start {}: {}", program, std::strerror(error))};
}

}  // namespace

std::vector<std::string> server_command(const Target& target) {
  std::vector<std::string> words = words_of(target.via);
  std::string program = target.program;
  if (program.empty() && !words.empty()) program = "warpglass";
  if (program.empty())
    program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("warpglass");
  // ssh joins its arguments for a shell, where srun, docker and env pass them on as they are.
  const bool meets_shell = std::ranges::any_of(
      words, [](const std::string& word) { return std::filesystem::path(word).filename() == "ssh"; });
  words.insert(words.end(), {meets_shell ? quoted_for_shell(program) : program, "measure", "--serve"});
  return words;
}

// Sockets and not pipes, since only a socket can be written with no SIGPIPE. The child stays in this process
// group, so that ssh can ask for a password.
ServerProcess::ServerProcess(const Target& target, std::chrono::seconds timeout, std::stop_token stop)
    : command_(server_command(target)),
      is_remote_(!trimmed(target.via).empty()),
      timeout_(timeout),
      stop_(std::move(stop)),
      errors_(std::tmpfile(), std::fclose) {
  std::array in{-1, -1};
  std::array out{-1, -1};
  int error = 0;
  if (!errors_ || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, in.data()) != 0 ||
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, out.data()) != 0) {
    error = errno;
  } else {
    try {
      // The grace period lets srun release its allocation.
      process_.emplace(ChildProcess::Setup{.program = command_[0],
                                           .argv = command_,
                                           .descriptors = {{in[1], STDIN_FILENO},
                                                           {out[1], STDOUT_FILENO},
                                                           {fileno(errors_.get()), STDERR_FILENO}},
                                           .grace = 500ms});
    } catch (const std::system_error& failure) {
      error = failure.code().value();
    }
  }
  input_ = in[0];
  output_ = out[0];
  close(in[1]);
  close(out[1]);
  if (error == 0) return;
  close(input_);
  close(output_);
  fail_to_start(command_[0], error);
}

// A server exits at the end of its input, which also works for one on another machine.
ServerProcess::~ServerProcess() {
  close(input_);
  close(output_);
  if (!process_->status(500ms) || stop_.stop_requested()) process_->kill();
}

void ServerProcess::await(int socket, short event) {
  constexpr int kPollMilliseconds = 50;
  const auto deadline = std::chrono::steady_clock::now() + timeout_;
  for (pollfd wanted{socket, event, 0};;) {
    if (stop_.stop_requested()) throw Cancelled();
    if (poll(&wanted, 1, kPollMilliseconds) > 0) return;
    if (has_greeted_ && std::chrono::steady_clock::now() > deadline) {
      throw Failure{Failure::Kind::machine,
                    fmt::format("`{}` has not answered for {} s", joined(command_, " "), timeout_.count())};
    }
  }
}

void ServerProcess::read_more() {
  await(output_, POLLIN);
  std::array<char, 1 << 16> bytes;
  const ssize_t count = read(output_, bytes.data(), bytes.size());
  if (count <= 0) explain_end();
  unread_.append(bytes.data(), count);
}

void ServerProcess::explain_end() {
  const int status = process_->status(2s).value_or(0);
  // An interrupt reaches the child as well, and sooner than it becomes a stop here.
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT) throw Cancelled();
  if (stop_.stop_requested()) throw Cancelled();
  std::string message =
      fmt::format("`{}` {} {}", joined(command_, " "),
                  WIFSIGNALED(status) ? fmt::format("was killed ({})", strsignal(WTERMSIG(status)))
                                      : fmt::format("exited with status {}", WEXITSTATUS(status)),
                  has_greeted_ ? "before it had finished measuring." : "before it could measure.");

  const int errors = fileno(errors_.get());
  std::string said(kMaxErrorBytes, '\0');
  const off_t start = std::max<off_t>(lseek(errors, 0, SEEK_END) - kMaxErrorBytes, 0);
  said.resize(std::max<ssize_t>(pread(errors, said.data(), said.size(), start), 0));
  const bool is_absent = WEXITSTATUS(status) == kShellsNotFound ||
                         said.find("execve()") != std::string::npos;  // as srun reports it
  if (!has_greeted_ && is_remote_ && is_absent)
    message += " Copy the `warpglass` program to that machine, and name it with --remote-program.";
  if (!trimmed(said).empty()) message += fmt::format(" Its error output was:\n{}", trimmed(said));
  throw Failure{Failure::Kind::machine, message};
}

// A login banner may come before the greeting.
void ServerProcess::await_greeting() {
  size_t start = std::string::npos;
  size_t end = std::string::npos;
  while (end == std::string::npos) {
    if (unread_.size() > kMaxBannerBytes)
      throw Failure{Failure::Kind::machine,
                    fmt::format("`{}` did not start a Warpglass server", joined(command_, " "))};
    read_more();
    start = unread_.find(kGreeting);
    end = unread_.find('\n', start);
  }
  const std::string version = unread_.substr(start + kGreeting.size(), end - start - kGreeting.size());
  if (version.ends_with('\r')) {
    throw Failure{Failure::Kind::machine,
                  "the command prefix allocates a terminal, which corrupts the data; remove -t or --pty"};
  }
  if (version != kProtocolVersion) {
    throw Failure{Failure::Kind::machine,
                  "the remote `warpglass` is a different version; copy this one to that machine"};
  }
  unread_.erase(0, end + 1);
  has_greeted_ = true;
}

void ServerProcess::send(Message message) {
  const std::string bytes = encode(std::move(message));
  for (std::string_view rest = bytes; !rest.empty();) {
    await(input_, POLLOUT);
    const ssize_t count = ::send(input_, rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count >= 0) {
      rest.remove_prefix(count);
    } else if (errno != EAGAIN && errno != EINTR) {
      while (true) receive();  // until a Failure or end of file, both of which throw
    }
  }
}

Message ServerProcess::receive() {
  while (unread_.size() < kLengthBytes) read_more();
  const size_t length = length_of(unread_);
  while (unread_.size() < kLengthBytes + length) read_more();
  Message message = decode(std::string_view(unread_).substr(kLengthBytes, length));
  unread_.erase(0, kLengthBytes + length);
  if (const auto* failure = std::get_if<Failure>(&message)) throw Failure(*failure);
  return message;
}

}  // namespace warpglass::measure
