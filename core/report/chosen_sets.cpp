#include "core/report/chosen_sets.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/report/derived.h"
#include "core/report/document/readable.h"

namespace warpglass::report {
namespace {

const char* level_name(CacheLevel level) { return level == CacheLevel::l1 ? "L1" : "L2"; }

}  // namespace

SetRange sets_of(const Kernel& kernel, ChosenSets chosen) {
  if (chosen.set) return {*chosen.set, uint64_t{*chosen.set} + 1};
  const Sets& sets = chosen.level == CacheLevel::l1 ? kernel.sets->l1 : kernel.sets->l2;
  const uint64_t first = chosen.group * sets.sets_per_group;
  return {first, std::min<uint64_t>(first + sets.sets_per_group, sets.accesses.size())};
}

std::string sets_label(const Kernel& kernel, ChosenSets chosen) {
  const auto [from, to] = sets_of(kernel, chosen);
  if (from + 1 == to) return fmt::format("{} set {}", level_name(chosen.level), with_commas(from));
  return fmt::format("{} sets {} to {}", level_name(chosen.level), with_commas(from), with_commas(to - 1));
}

std::string bin_label(const Kernel& kernel, ChosenBin bin) {
  if (!bin.from) return fmt::format("{} cold accesses", level_name(bin.level));
  std::string label = fmt::format("{} distance {}", level_name(bin.level), with_commas(*bin.from));
  const std::vector<Bin>& bins = (bin.level == CacheLevel::l1 ? kernel.reuse->l1 : kernel.reuse->l2).bins;
  const auto found = std::ranges::find(bins, *bin.from, &Bin::from);
  if (found == bins.end() || found->from == found->to) return label;
  return is_open_ended(*found) ? label + " or more" : fmt::format("{} to {}", label, with_commas(found->to));
}

}  // namespace warpglass::report
