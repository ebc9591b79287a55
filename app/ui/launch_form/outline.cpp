#include "app/ui/launch_form/outline.h"

#include <algorithm>

#include "app/ui/launch_form/suggestion.h"
#include "core/compile/source.h"
#include "core/device/device_file.h"
#include "core/launch/parameters.h"
#include "core/ptx/source_parameters.h"

namespace warpglass::ui {

bool KernelOutline::takes_same_arguments(const KernelOutline& other) const {
  return std::ranges::equal(
      signature.parameters, other.signature.parameters,
      [](const auto& a, const auto& b) { return a.name == b.name && a.type == b.type; });
}

bool KernelOutline::operator==(const KernelOutline& other) const {
  return suggestion.kernel == other.suggestion.kernel && takes_same_arguments(other);
}

const KernelOutline* Outline::find(const std::string& name) const {
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : &kernels[found->second];
}

Outline outline_of(const launch::LaunchFile& file, const std::stop_token& stop) {
  std::vector<std::string> names;
  for (const launch::LaunchSpec& launch : file.launches) {
    if (!launch.kernel.empty()) names.push_back(launch.kernel);
  }
  const uint32_t capability =
      device::load_device(file.device, file.settings, file.locations).compute_capability;
  compile::Source source = compile::open_source(file.source, file.compile, capability, names, stop);
  const ptx::Module& module = source.module;

  const std::vector<ptx::Signature> signatures = ptx::kernels_of(module, source.texts);
  std::map<std::string, int> overloads;
  for (const ptx::Signature& signature : signatures) ++overloads[signature.name];

  Outline outline{.includes = source.includes};
  std::map<uint32_t, size_t> by_function;
  for (const ptx::Signature& signature : signatures) {
    launch::LaunchSpec suggestion = suggest_launch(module, signature);
    if (overloads[signature.name] > 1) suggestion.kernel = module.functions[signature.function].name;
    by_function[signature.function] = outline.by_name[suggestion.kernel] = outline.kernels.size();
    outline.kernels.push_back({signature, std::move(suggestion),
                               signature.parameters.size() - launch::hidden_parameters(module, signature)});
  }
  for (const std::string& name : names) {
    const std::vector<uint32_t> meant = ptx::kernels_named(module, name);
    if (meant.size() == 1) outline.by_name[name] = by_function.at(meant[0]);
  }
  if (outline.kernels.size() == 1) outline.by_name[""] = 0;  // a launch file need not name a lone kernel
  outline.asked = {names.begin(), names.end()};
  outline.module = std::make_shared<const ptx::Module>(std::move(source.module));
  return outline;
}

}  // namespace warpglass::ui
