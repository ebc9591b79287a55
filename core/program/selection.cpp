#include "core/program/selection.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace warpglass::program {
namespace {

constexpr std::string_view kExpressionMark = "regex:";
constexpr size_t kMaxExpressionBytes = 1000;
constexpr size_t kMaxSearchedBytes = 2000;  ///< std::regex recurses for each character.

}  // namespace

Selection::Selection(Filter filter) : filter_(std::move(filter)) {
  for (const std::string& name : filter_.kernels) {
    if (!name.starts_with(kExpressionMark)) continue;
    if (name.size() > kMaxExpressionBytes)
      throw InputError(fmt::format("a regular expression for kernels can have at most {} characters",
                                   kMaxExpressionBytes));
    try {
      expressions_.emplace_back(name.substr(kExpressionMark.size()));
    } catch (const std::regex_error& error) {
      throw InputError(fmt::format("'{}' is not a regular expression: {}", name, error.what()));
    }
  }
}

bool Selection::names(const Kernel& kernel) const {
  const ptx::Signature& signature = kernel.launch.kernel;
  const std::string searched = signature.name.substr(0, kMaxSearchedBytes);
  const auto means_it = [&](const std::string& name) {
    return std::ranges::count(ptx::kernels_named(kernel.module->source.module, name), signature.function) !=
           0;
  };
  return filter_.kernels.empty() || std::ranges::any_of(filter_.kernels, means_it) ||
         std::ranges::any_of(expressions_,
                             [&](const std::regex& one) { return std::regex_search(searched, one); });
}

bool Selection::takes_next() {
  const uint64_t number = matched_++;
  return number >= filter_.skip && number - filter_.skip < filter_.count.value_or(UINT64_MAX);
}

std::optional<std::string> Selection::complaint() const {
  if (matched_ > filter_.skip || filter_.count == 0U || !filter_.pinned.empty()) return std::nullopt;
  if (matched_ != 0)
    return fmt::format("No launch was analysed, since all {} that matched were skipped.", matched_);
  if (filter_.kernels.empty()) return "The program launched no kernel.";
  return fmt::format("No launch was analysed, since no kernel that was launched matches '{}'.",
                     joined(filter_.kernels, "' or '"));
}

}  // namespace warpglass::program
