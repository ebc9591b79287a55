#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/measure/trace/ptx_text.h"
#include "core/predict/job.h"
#include "core/sim/program.h"

namespace warpglass::measure {

/// A point at which a traced kernel writes to its log.
struct TracePoint {
  enum class Kind : uint8_t { access, barrier, exit };

  Kind kind = Kind::access;
  const ptx::Function* function = nullptr;
  const ptx::Instruction* instruction = nullptr;
  Extent extent;
  sim::Access access;  ///< Its instruction indices are the first launch's; see TracedLaunch.
  uint32_t address_operand = 0;
  int64_t offset =
      0;  ///< From the operand's base. A merged load may start before its own instruction's word.
  uint32_t lanes = 32;      ///< The number of leading lanes that give addresses.
  bool has_values = false;  ///< A thread may wait on this memory, so a lock may be there.
  /// The register that gets the word's value before the access; null if it has none, or no values.
  const ptx::Operand* result = nullptr;
  std::vector<const ptx::Operand*> operands;  ///< What a point with values writes or compares.
};

struct TracedLaunch {
  sim::Program program;
  std::map<uint32_t, sim::Access> accesses;  ///< In `program`, by point.
  std::vector<std::string> warnings;
};

/// What is logged of a job's launches. It refers to the job, which must outlive it.
struct TracePlan {
  std::vector<TracePoint> points;  ///< Of one instruction, in the order in which they are logged.
  std::vector<const ptx::Variable*> shared_arrays;
  std::vector<TracedLaunch> launches;
};

/// The points are the accesses that a prediction has, so that the two can be compared. Throws InputError for
/// a kernel that cannot be predicted.
TracePlan plan_trace(const Job& job);

/// The variable that an operand names, or that its address starts from; null if there is none.
const ptx::Variable* variable_in(const ptx::Operand& operand, const ptx::Function& function,
                                 const ptx::Module& module);

}  // namespace warpglass::measure
