#include "core/whatif/variant.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/support/text.h"

namespace warpglass::whatif {

void Variant::change(std::vector<PlannedLaunch>& plan) const {
  for (size_t index = 0; index < plan.size(); ++index)
    exec::change(plan[index].program, launches[index].changes);
}

void Variant::describe(size_t launch, report::Kernel& kernel) const {
  const Launch& changed = launches[launch];
  if (!changed.what_ifs.empty()) kernel.what_ifs = changed.what_ifs;
  kernel.warnings.insert(kernel.warnings.end(), changed.warnings.begin(), changed.warnings.end());
  for (report::Buffer& buffer : kernel.buffers) {
    const auto bound = std::ranges::find(job.workload.buffers, buffer.name, &launch::Buffer::name);
    if (bound != job.workload.buffers.end()) buffer.bytes += bound->spare_bytes;
  }
}

Variant variant_of(const Job& job, const PredictOptions& options, const std::stop_token& stop) {
  const std::vector<Spec> specs = parse_specs(options.what_ifs);
  Variant variant{job, std::vector<Variant::Launch>(job.workload.launches.size())};
  for (const Spec& spec : specs) {
    const Request request{spec, options, stop};
    switch (spec.kind) {
      case Spec::Kind::fuse: apply_fusion(request, variant); break;
      case Spec::Kind::reorder: apply_reordering(request, variant); break;
      case Spec::Kind::soa: apply_columns(request, variant); break;
      case Spec::Kind::pad: apply_padding(request, variant); break;
      case Spec::Kind::block_tiles: apply_block_tiles(request, variant); break;
      case Spec::Kind::block_sharing: apply_block_sharing(request, variant); break;
    }
  }
  return variant;
}

uint32_t Request::buffer_in(const launch::Workload& workload) const {
  const auto found = std::ranges::find(workload.buffers, spec.name, &launch::Buffer::name);
  if (found == workload.buffers.end())
    spec.reject(
        fmt::format("there is no buffer '{}'; the buffers are {}", spec.name, buffer_names(workload)));
  if (found->is_constant)
    spec.refuse(fmt::format("'{}' is constant memory, which makes no requests", spec.name));
  return found - workload.buffers.begin();
}

exec::Origins reach_of(const exec::Program& program) {
  exec::Origins reach = 0;
  for (const exec::SiteUse& use : program.site_uses) reach |= use.reaches;
  return reach;
}

std::string buffer_names(const launch::Workload& workload) {
  std::vector<std::string> names;
  for (const launch::Buffer& buffer : workload.buffers) {
    if (!buffer.name.starts_with('$')) names.push_back(buffer.name);  // the compiler's own strings
  }
  return names.empty() ? "none" : joined(names);
}

}  // namespace warpglass::whatif
