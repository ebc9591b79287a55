#include "views/figures/arrays/cursor.h"

#include <fmt/format.h>

#include <bit>

#include "core/base/text.h"
#include "core/report/document/readable.h"
#include "core/report/document/time_scale.h"
#include "views/figures/parts.h"
#include "views/selection/absence.h"

namespace warpglass::views {
namespace {

using report::BlockSteps;
using report::Step;

/// The next step that passes the test, or the nearest one on another page.
std::optional<uint64_t> search(const BlockSteps& block, uint64_t from, int direction, const auto& passes) {
  for (uint64_t at = from + direction; at < block.count; at += direction) {
    const Step* step = block.find(at);
    if (step == nullptr || passes(*step)) return at;
  }
  return std::nullopt;
}

std::optional<uint64_t> next_step(const BlockSteps& block, const Selection& selection, uint64_t from,
                                  bool by_barrier, int direction) {
  const auto is_own = [&](const Step& step) { return selection.warp.value_or(step.warp) == step.warp; };
  if (!by_barrier) return search(block, from, direction, is_own);
  const auto is_outside = [&](uint32_t barriers) {
    return [&, barriers](const Step& step) { return is_own(step) && step.barriers != barriers; };
  };
  if (direction > 0) return search(block, from, 1, is_outside(block.find(from)->barriers));
  const std::optional<uint64_t> before = search(block, from, -1, is_own);
  const Step* last = before ? block.find(*before) : nullptr;
  if (!before || last == nullptr) return before;
  return search(block, search(block, *before, -1, is_outside(last->barriers)).value_or(UINT64_MAX), 1,
                is_own);
}

Pick next_wave(const Subject& subject, uint64_t block, int direction) {
  const report::Kernel& kernel = subject.kernel();
  const uint64_t wave =
      uint64_t{subject.report.device.sm_count} * (kernel.occupancy ? kernel.occupancy->blocks_per_sm : 1);
  const uint64_t next = direction > 0 ? block + wave : block - wave;
  if (next >= volume(kernel.grid) || wave == 0) return {};
  return {.block = next, .warp = subject.selection.warp, .cursor = Cursor{}};
}

const char* verb_of(report::Operation operation) {
  if (operation == report::Operation::load) return "loads from";
  return operation == report::Operation::store ? "stores to" : "updates";
}

Remark step_remark(const Subject& subject, const BlockSteps& block, uint64_t number, const Step& step) {
  const report::Kernel& kernel = subject.kernel();
  const std::string memory = step.array && kernel.arrays ? shortened((*kernel.arrays)[*step.array].name)
                                                         : fmt::format("{} memory", step.space);
  const std::string cost =
      step.space == report::Space::shared
          ? report::counted(step.actual, "wavefront")
          : fmt::format("{}, {} missed in L1", report::counted(step.actual, "sector"), step.missed);
  const std::string moment = block.is_alone ? "" : report::TimeScale(kernel).moment(step.cycle) + " · ";
  return {fmt::format("Request {}", report::with_commas(number + 1)),
          fmt::format("{}Warp {} {} {}{}: {}.", moment, step.warp, verb_of(step.operation), memory,
                      step.line ? " at " + location_label(kernel.lines[*step.line]) : "", cost),
          colour::kOrange,
          {.line = step.line}};
}

std::string touched_text(const Subject& subject, const BlockSteps& block) {
  const report::Kernel& kernel = subject.kernel();
  const std::optional<uint32_t> warp = subject.selection.warp;
  std::vector<uint64_t> bytes = block.touched_bytes;
  if (warp) {
    std::ranges::fill(bytes, 0);
    for (const report::TouchedRun& run : block.runs)
      bytes[run.array] += run.warp == *warp ? run.to - run.from : 0;
  }
  std::vector<std::string> parts;
  for (size_t array = 0; kernel.arrays && array < bytes.size(); ++array) {
    const report::ArrayMap& map = (*kernel.arrays)[array];
    const uint64_t elements = bytes[array] / map.element_bytes;
    if (elements != 0)
      parts.push_back(fmt::format(
          "{} of {}", parts.empty() ? report::counted(elements, "element") : report::with_commas(elements),
          shortened(map.name)));
  }
  if (parts.empty()) return "It touches none of these arrays.";
  const std::string where = block.is_alone ? "" : fmt::format(" on SM {}", block.sm);
  return fmt::format("It touches {}{}{}.", block.runs_cut ? "at least " : "", joined(parts),
                     warp ? "" : fmt::format(", in {}{}", report::counted(block.count, "request"), where));
}

}  // namespace

Variant step_variant() {
  return {"step", "Step", {{"request", "By request"}, {"barrier", "By barrier"}, {"wave", "By wave"}}};
}

std::optional<report::ChosenSteps> steps_wanted(const Selection& selection) {
  if (!selection.block) return std::nullopt;
  return report::ChosenSteps{
      *selection.block, selection.cursor.value_or(Cursor{}).step / BlockSteps::kPage * BlockSteps::kPage};
}

const BlockSteps* block_steps_of(const Subject& subject) {
  const report::Detail* detail = subject.detail;
  if (detail == nullptr || detail->query.kernel != subject.selection.kernel || !detail->steps) return nullptr;
  return detail->steps->chosen.block == subject.selection.block ? detail->steps.get() : nullptr;
}

const Step* step_at_cursor(const Subject& subject) {
  const BlockSteps* block = block_steps_of(subject);
  return block != nullptr && subject.selection.cursor ? block->find(subject.selection.cursor->step) : nullptr;
}

Cursor cursor_at(const Subject& subject, uint64_t step) {
  const BlockSteps* block = block_steps_of(subject);
  const Step* found = block != nullptr ? block->find(step) : nullptr;
  if (found == nullptr) return {step};
  // A block that runs alone has a clock of its own.
  return {step, block->is_alone ? UINT64_MAX : found->cycle, found->line};
}

Pick step_cursor(const Subject& subject, const Choices& choices, int direction) {
  const Selection& selection = subject.selection;
  const BlockSteps* block = block_steps_of(subject);
  if (subject.detail == nullptr) return {};
  if (!selection.cursor) {
    const auto first = block != nullptr ? next_step(*block, selection, UINT64_MAX, false, 1) : std::nullopt;
    return {.block = selection.block.value_or(0),
            .warp = selection.warp,
            .cursor = cursor_at(subject, first.value_or(0))};
  }
  if (block == nullptr) return {};
  if (choices.at("step") == "wave") return next_wave(subject, block->chosen.block, direction);
  if (block->find(selection.cursor->step) == nullptr) return {};
  const auto next =
      next_step(*block, selection, selection.cursor->step, choices.at("step") == "barrier", direction);
  return next ? Pick{.cursor = cursor_at(subject, *next)} : Pick{};
}

std::string block_label(const report::Kernel& kernel, uint64_t block) {
  const Dim3 at = coordinates_of(block, kernel.grid);
  if (kernel.grid[1] == 1 && kernel.grid[2] == 1) return fmt::format("Block {}", block);
  return fmt::format("Block ({})", fmt::join(at.begin(), at.end() - (kernel.grid[2] == 1 ? 1 : 0), ", "));
}

std::optional<Remark> block_remark(const Subject& subject) {
  const Selection& selection = subject.selection;
  if (!selection.block) return std::nullopt;
  const BlockSteps* block = block_steps_of(subject);
  if (const Step* step = step_at_cursor(subject); step != nullptr && selection.cursor)
    return step_remark(subject, *block, selection.cursor->step, *step);
  const std::string lead = block_label(subject.kernel(), *selection.block) +
                           (selection.warp ? fmt::format(", warp {}", *selection.warp) : "");
  if (block == nullptr)
    return Remark{lead, subject.detail != nullptr ? "Replaying the launch…" : why_not_replayed(subject)};
  return Remark{lead, touched_text(subject, *block), colour::kBlue};
}

}  // namespace warpglass::views
