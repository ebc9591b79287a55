#pragma once

#include <functional>
#include <map>
#include <string>

#include "core/measure/server/gpu/driver.h"

namespace warpglass::measure {

/// Per-instruction counts, which CUPTI gets by patching the machine code. Everything here throws a Failure.
class LineProfiler {
 public:
  LineProfiler(const OpenGpu& gpu, const std::string& chip);

  /// As load_module, but keeps the machine code, whose line table says where each instruction is from.
  CUmodule load(const Order::Code& code);

  /// The counts of the one kernel of that module that `run` launches.
  LineCounts collect(CUmodule module, const std::function<void()>& run);

 private:
  uint32_t line_at(CUmodule module, const char* function, uint64_t offset) const;

  const OpenGpu& gpu_;
  std::map<uint64_t, const char*> counters_;  ///< The report's names, by CUPTI's number.
  std::map<CUmodule, std::string> cubins_;
};

}  // namespace warpglass::measure
