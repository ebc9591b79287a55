#include "core/base/out_of_memory.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <system_error>

namespace warpglass {
namespace {

constexpr const char* kOutOfMemory = "out of memory; try a smaller launch, smaller buffers or fewer threads";

}  // namespace

const char* message_of(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return kOutOfMemory;
  const auto* failure = dynamic_cast<const std::system_error*>(&error);
  if (failure != nullptr && failure->code() == std::errc::resource_unavailable_try_again)
    return "cannot start a thread: out of memory, or at the limit on processes; try fewer threads";
  return error.what();
}

void exit_when_out_of_memory(const char* prefix, int status) {
  // GCC may call std::terminate with no current exception, so the failure is noted where it happens.
  static std::atomic<bool> has_run_out = false;
  static const char* const name = prefix;
  static const int exit_status = status;
  static const std::terminate_handler otherwise = std::get_terminate();
  std::set_new_handler([] {
    has_run_out = true;
    throw std::bad_alloc();
  });
  std::set_terminate([] {
    if (!has_run_out) otherwise();
    std::fprintf(stderr, "%s: %s\n", name, kOutOfMemory);
    std::_Exit(exit_status);
  });
}

}  // namespace warpglass
