#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "core/address/algebra.h"
#include "core/base/dim3.h"

namespace warpglass::address {

inline constexpr int64_t kWarpSize = 32;

/// Values for the symbols of an expression.
struct Bindings {
  Dim3 thread{0, 0, 0};
  Dim3 block{0, 0, 0};
  Dim3 block_size{1, 1, 1};
  Dim3 grid_size{1, 1, 1};
  /// Parameters, addresses of variables, and loop counters, by the names that the expression shows.
  std::map<std::string, int64_t> names;
  /// The value of that type at an address; needed only where the expression holds a loaded value.
  std::function<std::optional<int64_t>(ptx::Space, uint64_t address, ptx::Type)> load;
};

/// An expression that can be evaluated.
struct Formula {
  std::shared_ptr<const Algebra> algebra;
  Polynomial value;
};

/// Nothing if a symbol has no value, or if the formula divides by zero.
std::optional<int64_t> evaluate(const Formula& formula, const Bindings& bindings);

}  // namespace warpglass::address
