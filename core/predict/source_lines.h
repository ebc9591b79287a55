#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/compile/source.h"

namespace warpglass {

/// The text of the lines that a module's line table points at, where this machine has their files.
class SourceLines {
 public:
  explicit SourceLines(const compile::Source& source);

  std::string text_of(const std::string& file, uint32_t line);

 private:
  std::map<std::string, std::string> files_;
};

}  // namespace warpglass
