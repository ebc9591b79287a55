#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "core/address/algebra.h"
#include "core/address/flow.h"
#include "core/address/values.h"
#include "core/ptx/module.h"
#include "core/ptx/signature.h"

namespace warpglass::address {

/// One function, with all that is known of it before any expression is built.
struct Body {
  /// `arguments` says what each parameter may depend on, which for a kernel is nothing.
  Body(const ptx::Module& whole, const ptx::Signature& described, std::vector<Variation> arguments,
       const std::optional<Dim3>& block);

  /// The parameter index of an entry in Function::variables.
  std::optional<size_t> parameter_number(uint32_t variable) const;
  /// What a merge's choice or a result is computed from.
  std::vector<ValueId> sources_of(ValueId id) const;
  /// What each argument of a call may depend on.
  std::vector<Variation> arguments_of(uint32_t call) const;

  const ptx::Module& module;
  const ptx::Function& function;
  const ptx::Signature& signature;
  std::optional<Dim3> block_size;
  Flow flow;
  Values values;
  std::vector<Variation> parameter_variation;
  std::vector<Variation> variation;         ///< By value.
  std::map<uint32_t, Variation> passed_in;  ///< By .param variable: what is stored to it for a call.
};

struct Index {
  Op op = Op::thread_index;
  int64_t axis = 0;
};

/// The index or size that a special register such as "%ctaid.y" holds.
std::optional<Index> index_named(std::string_view special);
Variation variation_of_special(std::string_view special);

}  // namespace warpglass::address
