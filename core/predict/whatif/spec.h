#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpglass::whatif {

/// A `--what-if`, taken apart.
struct Spec {
  /// In the order that they are applied. `soa` looks at the first blocks, which after `reorder` have one tag.
  enum class Kind { fuse, soa, pad, reorder, block_tiles, block_sharing };

  Kind kind = Kind::soa;
  std::string text;  ///< As typed.
  std::string name;  ///< Of the buffer or shared array.
  std::vector<uint32_t> numbers;

  /// Throws InputError: the what-if cannot be applied to this job.
  [[noreturn]] void refuse(const std::string& why) const;
  /// As `refuse`, and lists the valid forms.
  [[noreturn]] void reject(const std::string& why) const;
};

/// In the order that they are to be applied. Throws InputError, with the valid forms.
std::vector<Spec> parse_specs(const std::vector<std::string>& texts);

}  // namespace warpglass::whatif
