#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/compile/source.h"
#include "core/report/report.h"

namespace warpglass {

/// The text of the lines that a module's line table points at, where this machine has their files.
class SourceLines {
 public:
  explicit SourceLines(const compile::Source& source);

  /// Gives each of the kernel's lines and call sites its text.
  void quote(report::Kernel& kernel);

 private:
  std::string text_of(const std::string& file, uint32_t line);

  std::map<std::string, std::string> files_;
};

}  // namespace warpglass
