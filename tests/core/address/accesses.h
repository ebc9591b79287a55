#pragma once

#include <gmock/gmock.h>

#include "core/address/addresses.h"
#include "core/ptx/parser.h"
#include "tests/core/address/kernels.h"

namespace warpglass::address {

inline std::vector<Access> accesses_in(const std::string& text, const std::optional<Dim3>& block = {}) {
  const ptx::Module module = ptx::parse(text, "k.ptx");
  for (const ptx::Function& function : module.functions) EXPECT_EQ(function.unsupported, std::nullopt);
  return describe_accesses(module, ptx::kernels_of(module).at(0), block);
}

inline Access last_access(const std::string& body, const std::optional<Dim3>& block = {}) {
  const auto accesses = accesses_in(kernel_with(body), block);
  return accesses.at(accesses.size() - 1);
}

}  // namespace warpglass::address
