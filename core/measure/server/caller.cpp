#include "core/measure/server/caller.h"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

namespace warpglass::measure {
namespace {

constexpr size_t kMaxPrintedBytes = 64 << 10;

std::string read_input(size_t count) {
  std::string bytes(count, '\0');
  for (size_t done = 0; done < count;) {
    const ssize_t more = read(STDIN_FILENO, &bytes[done], count - done);
    if (more <= 0) _exit(0);
    done += more;
  }
  return bytes;
}

}  // namespace

// The driver writes kernels' printf output to standard output, so messages use another descriptor.
Caller::Caller() : output_(dup(STDOUT_FILENO)), printed_(std::tmpfile()) {
  dup2(printed_ != nullptr ? fileno(printed_) : STDERR_FILENO, STDOUT_FILENO);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, SIG_DFL) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  write_all(fmt::format("{}{}\n", kGreeting, kProtocolVersion));
  std::thread([this] { watch(); }).detach();
}

void Caller::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = write(output_, bytes.data(), bytes.size());
    if (count <= 0) _exit(0);
    bytes.remove_prefix(count);
  }
}

// The time that the caller takes to read does not count towards the time limit.
void Caller::send(Message message) {
  const std::scoped_lock lock(mutex_);
  const auto start = std::chrono::steady_clock::now();
  write_all(encode(std::move(message)));
  if (deadline_) *deadline_ += std::chrono::steady_clock::now() - start;
}

Message Caller::receive() {
  {
    const std::scoped_lock lock(mutex_);
    deadline_.reset();
  }
  return decode(read_input(length_of(read_input(kLengthBytes))));
}

void Caller::set_deadline(std::chrono::seconds time, Failure failure) {
  const std::scoped_lock lock(mutex_);
  deadline_ = std::chrono::steady_clock::now() + time;
  overdue_ = std::move(failure);
}

void Caller::end_with(Message message) {
  send(std::move(message));
  _exit(0);
}

void Caller::watch() {
  constexpr int kPollMilliseconds = 50;
  for (pollfd input{STDIN_FILENO, POLLRDHUP, 0}; poll(&input, 1, kPollMilliseconds) <= 0;) {
    const std::scoped_lock lock(mutex_);
    if (!deadline_ || std::chrono::steady_clock::now() < *deadline_) continue;
    write_all(encode(overdue_));
    break;
  }
  _exit(0);
}

std::string Caller::take_printed() {
  if (printed_ == nullptr) return "";
  std::fflush(stdout);
  std::string text(std::clamp<off_t>(lseek(STDOUT_FILENO, 0, SEEK_CUR), 0, kMaxPrintedBytes), '\0');
  text.resize(std::max<ssize_t>(pread(STDOUT_FILENO, text.data(), text.size(), 0), 0));
  lseek(STDOUT_FILENO, 0, SEEK_SET);
  return text;
}

}  // namespace warpglass::measure
