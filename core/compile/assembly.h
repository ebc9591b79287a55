#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>

#include "core/compile/machine_code.h"
#include "core/compile/source.h"

namespace warpglass::compile {

/// What ptxas makes of a kernel.
struct Assembly {
  uint32_t registers = 0;                   ///< Per thread.
  uint32_t spill_bytes = 0;                 ///< Stores and loads.
  std::shared_ptr<const MachineCode> code;  ///< Null if the cubin cannot be read.
};

/// Nothing if there is no ptxas, or it refuses the PTX. Throws Cancelled.
std::optional<Assembly> assemble(const Source& source, uint32_t function, uint32_t compute_capability,
                                 const std::stop_token& stop = {});

}  // namespace warpglass::compile
