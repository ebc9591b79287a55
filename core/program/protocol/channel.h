#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "core/program/protocol/protocol.h"

// Whichever side starts first makes the channel, and starts the other with its far end.
namespace warpglass::program::protocol {

inline constexpr const char* kChannelVariable = "WARPGLASS_CHANNEL";  ///< Set if these two are open.
inline constexpr int kSocketDescriptor = 200;
inline constexpr int kMemoryDescriptor = 201;

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int get() const { return number_; }

 private:
  int number_ = -1;
};

struct Channel {
  Descriptor socket;
  Descriptor memory;
  Descriptor far_socket;
};

/// Nothing, with errno set, if the system refuses.
inline std::optional<Channel> make_channel() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return std::nullopt;
  Channel channel{Descriptor(ends[0]), Descriptor(memfd_create("warpglass device", MFD_CLOEXEC)),
                  Descriptor(ends[1])};
  if (ftruncate(channel.memory.get(), kMemoryBytes) != 0) return std::nullopt;
  return channel;
}

/// The far end, if this process was started with one. Its own children do not get it.
inline std::optional<Channel> inherit_channel() {
  if (std::getenv(kChannelVariable) == nullptr) return std::nullopt;
  unsetenv(kChannelVariable);
  for (const int number : {kSocketDescriptor, kMemoryDescriptor}) {
    if (fcntl(number, F_SETFD, FD_CLOEXEC) != 0) return std::nullopt;
  }
  return Channel{Descriptor(kSocketDescriptor), Descriptor(kMemoryDescriptor), Descriptor()};
}

/// Null, with errno set, if the system refuses.
inline std::byte* map_memory(const Channel& channel) {
  void* const start = mmap(nullptr, kMemoryBytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
                           channel.memory.get(), 0);
  if (start == MAP_FAILED) return nullptr;
  madvise(start, kMemoryBytes, MADV_DONTDUMP);  // a core dump would write all of it
  return static_cast<std::byte*>(start);
}

}  // namespace warpglass::program::protocol
