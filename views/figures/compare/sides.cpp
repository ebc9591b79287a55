#include "views/figures/compare/sides.h"

#include <fmt/core.h>

#include <algorithm>

#include "views/figures/pages/program.h"

namespace warpglass::views {
namespace {

constexpr auto kStartMismatch = "start";

/// A what-if may give the same work another grid and more parameters.
bool is_reshaped(const report::Kernel& kernel) {
  return kernel.what_ifs && std::ranges::any_of(*kernel.what_ifs, [](const report::WhatIf& one) {
           return one.spec.starts_with("reorder:") || one.spec.starts_with("fuse:");
         });
}

/// Why two launches with the same arguments still start from different memory or cache contents; empty if
/// they do not.
std::string other_start(const Sides& sides) {
  const report::Kernel& first = sides.subjects[0].kernel();
  const report::Kernel& second = sides.subjects[1].kernel();
  if (sides.subjects[0].report.origin != sides.subjects[1].report.origin) return {};
  if (first.launch_number.has_value() != second.launch_number.has_value())
    return fmt::format("Only {} is a program's launch, with its data.",
                       sides.names[first.launch_number ? 0 : 1]);
  const bool was_warm = first.launch_number && first.sharing && first.sharing->earlier_kernel > 0;
  if (!was_warm || !second.what_ifs) return {};
  return fmt::format("{} starts with earlier launches' data in L2, while a what-if starts with an empty L2.",
                     sides.names[0]);
}

}  // namespace

bool Sides::has_verdicts() const {
  const report::Kernel& first = subjects[0].kernel();
  const report::Kernel& second = subjects[1].kernel();
  const auto is_other_work = [&](const report::Mismatch& mismatch) {
    if (mismatch.key == kStartMismatch) return true;
    if (mismatch.key == "device" || (is_reshaped(second) && !is_reshaped(first))) return false;
    return mismatch.key != "name" || !first.arguments || !second.arguments;  // else it is another version
  };
  return subjects[0].report.origin == subjects[1].report.origin &&
         first.status == report::Status::completed && second.status == report::Status::completed &&
         std::ranges::none_of(comparison.mismatches, is_other_work);
}

size_t count_what_ifs(const report::Report& report) {
  size_t count = 0;
  for (const report::Kernel& kernel : report.kernels) count += kernel.what_ifs ? kernel.what_ifs->size() : 0;
  return count;
}

std::array<std::string, 2> names_of(const Subject& subject) {
  if (subject.names) return *subject.names;
  if (subject.baseline == Baseline::report) return {"Baseline", "Current"};
  if (subject.baseline == Baseline::against) return {"Current", "Baseline"};
  const report::Report& left = subject.report;
  const report::Report& right = *subject.against;
  if (left.origin != right.origin || count_what_ifs(left) == count_what_ifs(right))
    return report::side_names(left, right);
  if (count_what_ifs(left) < count_what_ifs(right)) return {"Before", "After"};
  return {"After", "Before"};
}

bool is_later(const Subject& subject) {
  if (subject.baseline != Baseline::neither) return subject.baseline == Baseline::against;
  return subject.report.origin == subject.against->origin &&
         count_what_ifs(subject.report) > count_what_ifs(*subject.against);
}

Sides arranged_sides(const Subject& subject, const Subject& own, const Subject& other) {
  const size_t side = is_later(subject) ? 1 : 0;
  const Subject& first = side == 0 ? own : other;
  const Subject& second = side == 0 ? other : own;
  const std::array<std::string, 2> names = names_of(subject);
  const report::SideNames ordered = {names[side], names[1 - side]};
  Sides sides{{first, second},
              ordered,
              report::compare_launches(first.report, second.report,
                                       {first.selection.kernel, second.selection.kernel}, ordered),
              nullptr,
              side};
  if (std::string start = other_start(sides); !start.empty())
    sides.comparison.mismatches.push_back({kStartMismatch, std::move(start)});
  return sides;
}

std::optional<Sides> sides_of(const Subject& subject) {
  if (!subject.against) return std::nullopt;
  if (std::optional<Sides> fused = fused_sides(subject)) return fused;
  const report::Report& left = subject.report;
  const report::Report& right = *subject.against;
  const std::vector<report::LaunchPair> pairs = report::pair_launches(left, right);
  const auto pair = std::ranges::find(pairs, subject.selection.kernel, &report::LaunchPair::left);
  if (pair == pairs.end()) return std::nullopt;
  return arranged_sides(subject, {left, subject.selection}, {right, {pair->right}});
}

std::string why_no_sides(const Subject& subject) {
  if (!subject.against) {
    return "There is nothing to compare with yet. Press Ctrl+B to keep this result as a baseline, then edit "
           "and predict again. The Compare menu also measures on a GPU, or imports Nsight Compute's output.";
  }
  if (report::pair_launches(subject.report, *subject.against).empty())
    return report::why_unpaired(subject.report, *subject.against);
  return fmt::format("The other report has no match for launch {}. Launches are paired by name and order.",
                     launch_number(subject.report, subject.selection.kernel));
}

}  // namespace warpglass::views
