#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/ptx/signature.h"

namespace warpglass::ptx {

inline constexpr uint64_t kMaxSourceBytes = uint64_t{8} << 20;

struct SourceParameter {
  std::string name;  ///< Empty if the source gives none.
  std::string type;  ///< Empty in Python.
};

/// Text to read in place of some of Module::files.
using SourceTexts = std::map<std::string, std::string>;

/// As in signature.h, with names from these texts, which may be unsaved.
Signature signature_of(const Module& module, uint32_t function, const SourceTexts& texts);
std::vector<Signature> kernels_of(const Module& module, const SourceTexts& texts);

/// Finds functions' parameter lists in the C++, Python and Rust files that a line table names.
class SourceReader {
 public:
  SourceReader(const Module& module, const SourceTexts& given) : module_(module), given_(given) {}

  /// The lists of all definitions with the function's name, the one nearest its first line first.
  std::vector<std::vector<SourceParameter>> parameter_lists(const Function& function);

 private:
  const std::string& text_of(uint32_t file);

  const Module& module_;
  const SourceTexts& given_;
  std::map<uint32_t, std::string> texts_;  ///< With comments blanked; empty if unreadable.
};

}  // namespace warpglass::ptx
