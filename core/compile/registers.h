#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>

#include "core/compile/source.h"

namespace warpglass::compile {

struct RegisterUse {
  uint32_t registers = 0;    ///< Per thread.
  uint32_t spill_bytes = 0;  ///< Stores and loads.
};

/// A kernel's register use according to ptxas. Nothing if there is no ptxas, or it refuses the PTX. Throws
/// Cancelled.
std::optional<RegisterUse> register_use(const Source& source, uint32_t function, uint32_t compute_capability,
                                        const std::stop_token& stop = {});

}  // namespace warpglass::compile
