#include <algorithm>

#include "core/base/text.h"
#include "core/report/compare/basis.h"
#include "views/figures/compare/sides.h"

namespace warpglass::views {
namespace {

bool is_fused(const report::Kernel& kernel) {
  return kernel.what_ifs && std::ranges::any_of(*kernel.what_ifs, [](const report::WhatIf& one) {
           return one.spec.starts_with("fuse:");
         });
}

void add_counts(report::Counters& sum, const report::Counters& part) {
  for (const auto& [name, value] : part) {
    if (name.ends_with(".sum")) sum[name] += value;
  }
}

/// Launches `from` to `to` as one, with the counters that add up.
std::shared_ptr<const report::Report> summed(const report::Report& apart, size_t from, size_t to,
                                             const report::Kernel& fused) {
  report::Kernel sum{
      .name = fused.name, .grid = apart.kernels[from].grid, .block = apart.kernels[from].block};
  for (size_t i = from; i < to; ++i) {
    const report::Kernel& part = apart.kernels[i];
    add_counts(sum.counters, part.counters);
    if (part.sampling) {
      report::Sampling& sampling =
          sum.sampling ? *sum.sampling : sum.sampling.emplace(report::Sampling{part.sampling->method});
      add_counts(sampling.errors, part.sampling->errors);
    }
    if (report::is_sampled(part))
      sum.sampled_fraction = std::min(sum.sampled_fraction.value_or(1), part.sampled_fraction.value_or(1));
    if (part.status != report::Status::completed) sum.status = part.status;
  }
  return std::make_shared<const report::Report>(
      report::Report{.origin = apart.origin, .device = apart.device, .kernels = {std::move(sum)}});
}

/// Where the launches from `from` on that `fused` joins end; `from` itself if it does not start there.
size_t end_of_parts(const report::Report& apart, size_t from, const report::Kernel& fused) {
  std::vector<std::string> names;
  for (size_t i = from; i < apart.kernels.size(); ++i) {
    names.push_back(apart.kernels[i].name);
    const std::string so_far = joined(names, " + ");
    if (so_far == fused.name) return i + 1;
    if (!fused.name.starts_with(so_far)) break;
  }
  return from;
}

}  // namespace

std::optional<Sides> fused_sides(const Subject& subject) {
  const bool shows_fused = count_what_ifs(subject.report) > count_what_ifs(*subject.against);
  const report::Report& after = shows_fused ? subject.report : *subject.against;
  const report::Report& apart = shows_fused ? *subject.against : subject.report;
  const size_t chosen = subject.selection.kernel;
  for (size_t one = 0, from = 0; one < after.kernels.size(); ++one) {
    const report::Kernel& fused = after.kernels[one];
    const size_t to = end_of_parts(apart, from, fused);
    if (to == from) break;
    if (is_fused(fused) && to - from > 1 && (shows_fused ? chosen == one : chosen >= from && chosen < to)) {
      const std::shared_ptr<const report::Report> sum = summed(apart, from, to, fused);
      const Subject before{*sum, {0}};
      const Subject joined_up{after, {one}};
      Sides sides =
          arranged_sides(subject, shows_fused ? joined_up : before, shows_fused ? before : joined_up);
      sides.summed = sum;
      return sides;
    }
    from = to;
  }
  return std::nullopt;
}

std::vector<Remark> what_if_remarks(const Sides& sides) {
  std::vector<Remark> remarks;
  for (size_t side = 0; side < 2; ++side) {
    const auto& what_ifs = sides.subjects[side].kernel().what_ifs;
    if (!what_ifs) continue;
    for (const report::WhatIf& what_if : *what_ifs)
      remarks.push_back({sides.names[side], what_if.spec + ". " + what_if.description, colour::kBlue});
  }
  if (sides.summed) {
    remarks.push_back({"Before",
                       "The sum of the launches that were fused. Only their times and counts add up.",
                       colour::kBlue});
  }
  return remarks;
}

}  // namespace warpglass::views
