#pragma once

#include <optional>
#include <string>

#include "core/report/replay/block_steps.h"
#include "views/figures/catalogue.h"

// The time cursor, which goes through the requests of the chosen block.
namespace warpglass::views {

Variant step_variant();

/// What the selection needs of the chosen block.
std::optional<report::ChosenSteps> steps_wanted(const Selection& selection);

/// The chosen block's steps, if a replay has any page of them.
const report::BlockSteps* block_steps_of(const Subject& subject);

/// The request at the cursor, if a replay has it.
const report::Step* step_at_cursor(const Subject& subject);

/// The cursor at a step of the chosen block. Its cycle and line are known once a replay has that step.
Cursor cursor_at(const Subject& subject, uint64_t step);

/// Moves the cursor by a request, to the start of the next stretch between barriers, or to the block that is
/// a wave later; backwards for -1. With no cursor, it starts. Empty at an end, and until the steps are known.
Pick step_cursor(const Subject& subject, const Choices& choices, int direction);

/// "Block (3, 1)", or "Block 7" in a grid of one dimension.
std::string block_label(const report::Kernel& kernel, uint64_t block);

/// What happens at the cursor, or else what the chosen block or warp touches.
std::optional<Remark> block_remark(const Subject& subject);

}  // namespace warpglass::views
