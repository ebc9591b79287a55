#pragma once

#include <dlfcn.h>
#include <fmt/core.h>

#include "core/measure/protocol.h"

namespace warpglass::measure {

[[noreturn]] inline void fail_machine(std::string message) {
  throw Failure{Failure::Kind::machine, std::move(message)};
}

/// A function of a library that was loaded at run time.
template <typename Function>
struct Symbol {
  Symbol(void* library, const char* symbol)
      : name(symbol), call(reinterpret_cast<Function*>(dlsym(library, symbol))) {
    if (call == nullptr) {
      fail_machine(
          fmt::format("{} is missing: the driver and CUPTI must be from CUDA 12.6.2 or later", name));
    }
  }

  const char* name;
  Function* call;
};

}  // namespace warpglass::measure

// The name is expanded first, since cuda.h renames many functions to their latest version.
#define WARPGLASS_TEXT_OF(name) #name
#define WARPGLASS_SYMBOL(library, name) \
  ::warpglass::measure::Symbol<decltype(name)>(library, WARPGLASS_TEXT_OF(name))
