#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/sim/hazards/suspects.h"
#include "core/sim/hazards/targets.h"

// The values of a pass that has to tell whether a suspect matters.
namespace warpglass::sim::hazards {

/// What loads of data give. Data decides no address and no branch, so any will do.
enum class Data : uint8_t {
  ignored,  ///< The pass looks at no values.
  given,    ///< Made up only for buffers whose contents nobody gave.
  made_up,  ///< Pseudo-random, so that values are equal only if the kernel makes them so.
};

/// Carries out a load of data with made-up values, if it should get them.
bool load_made_up(Context& context, const Op& op, const Targets& targets, Data data, BufferSet steering);

/// Gives these bytes values far from those of made-up data, and from zero.
void fill_with_garbage(std::span<std::byte> shared, const ByteSet& bytes);

using LaneBytes = std::array<std::byte, kSectorBytes>;

/// What a lane of a plain store or an atomic passes. The op must move data.
LaneBytes operand_bytes(const Context& context, const Op& op, uint32_t lane);

uint64_t hash_of(std::span<const std::byte> bytes);

}  // namespace warpglass::sim::hazards
