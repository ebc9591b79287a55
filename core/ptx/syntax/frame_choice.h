#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/ptx/module.h"

namespace warpglass::ptx::syntax {

/// Gives each instruction that has options the frame nearest to those of the instructions with which it
/// shares a register. `options` has an entry for each instruction: empty if its frame is certain, and
/// otherwise with the default first.
void choose_frames(std::span<const Frame> frames, std::vector<std::vector<uint32_t>> options,
                   Function& function);

}  // namespace warpglass::ptx::syntax
