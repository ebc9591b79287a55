#include "core/measure/client/presets.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "core/base/text.h"
#include "core/base/toml.h"
#include "core/device/device_file.h"

namespace warpglass::measure {
namespace {

/// An H100 and an H200 differ in nothing else that the driver tells.
bool is_named_by(const GpuFacts& gpu, const device::Device& preset) {
  std::string name = lower_case(gpu.name);
  std::erase(name, ' ');
  return std::ranges::all_of(split(preset.name, '-'),
                             [&](const std::string& piece) { return name.find(piece) != std::string::npos; });
}

bool has_same_sms(const GpuFacts& gpu, const device::Device& device) {
  return device.compute_capability == gpu.compute_capability && device.sm_count == gpu.sm_count;
}

device::Device nearest_preset(const GpuFacts& gpu) {
  std::vector<device::Device> presets;
  for (const std::string& name : device::preset_names()) presets.push_back(device::load_device(name));
  const auto apart = [](int64_t a, int64_t b) { return std::abs(a - b); };
  return std::ranges::min(presets, {}, [&](const device::Device& preset) {
    return std::tuple(apart(preset.compute_capability / 10, gpu.compute_capability / 10),
                      apart(preset.compute_capability, gpu.compute_capability), !is_named_by(gpu, preset),
                      apart(preset.sm_count, gpu.sm_count));
  });
}

device::Settings parameters_known(const GpuFacts& gpu) {
  return {{"compute_capability", device::capability_text(gpu.compute_capability)},
          {"sm_count", std::to_string(gpu.sm_count)},
          {"warps_per_sm", std::to_string(gpu.warps_per_sm)},
          {"blocks_per_sm", std::to_string(gpu.blocks_per_sm)},
          {"registers_per_sm", std::to_string(gpu.registers_per_sm)},
          {"shared.reserved_bytes", std::to_string(gpu.shared_reserved)},
          {"l2.kib", std::to_string(gpu.l2_bytes >> 10)}};
}

/// DRAM moves data on both edges of its clock.
device::Settings clocks_known(const GpuFacts& gpu, const device::Device& base) {
  const uint32_t sm_mhz = gpu.clock_khz / 1000;
  const uint32_t dram_mhz = gpu.dram_clock_khz / 1000;
  if (sm_mhz == 0 || dram_mhz == 0 || gpu.dram_bus_bits == 0) return {};
  const uint64_t bytes_per_cycle =
      uint64_t{2} * dram_mhz * gpu.dram_bus_bits / 8 * base.dram.efficiency_pct / 100 / sm_mhz;
  return {{"sm_clock_mhz", std::to_string(sm_mhz)},
          {"dram_clock_mhz", std::to_string(dram_mhz)},
          {"dram.bytes_per_cycle", std::to_string(bytes_per_cycle)}};
}

/// The driver tells only the largest carve-out. Where that is not the base's, the base's smaller ones are
/// kept, and so is the L1 that its largest leaves.
device::Settings parameters_implied(const GpuFacts& gpu, const device::Device& base) {
  const uint32_t largest = base.shared_carve_outs.back();
  if (gpu.shared_per_sm == largest) return {};
  std::vector<uint32_t> sizes;
  for (const uint32_t bytes : base.shared_carve_outs) {
    if (bytes < gpu.shared_per_sm) sizes.push_back(bytes >> 10);
  }
  sizes.push_back(gpu.shared_per_sm >> 10);
  return {
      {"shared.carve_outs_kib", fmt::format("{}", fmt::join(sizes, ","))},
      {"l1_and_shared_kib", std::to_string((base.l1_and_shared_bytes - largest + gpu.shared_per_sm) >> 10)}};
}

}  // namespace

report::Device describe_gpu(const GpuFacts& gpu) {
  const device::Device preset = nearest_preset(gpu);
  const bool is_preset = has_same_sms(gpu, preset) && is_named_by(gpu, preset);
  return {is_preset ? preset.name : gpu.name, gpu.name, device::capability_text(gpu.compute_capability),
          gpu.sm_count};
}

device::Device model_of(const GpuFacts& gpu, const device::Device& chosen) {
  if (has_same_sms(gpu, chosen)) return chosen;
  const device::Device base = nearest_preset(gpu);
  device::Settings settings = parameters_known(gpu);
  settings.merge(parameters_implied(gpu, base));
  for (const auto& [key, value] : chosen.settings) {
    if (key.starts_with("l1.") || key.starts_with("l2.")) settings[key] = value;
  }
  return device::load_device(base.name, settings);
}

std::string device_file_of(const GpuFacts& gpu) {
  const device::Device base = nearest_preset(gpu);
  TomlTable root;
  root.add("title", toml_string(printable(gpu.name)));
  root.add("base", toml_string(base.name));
  TomlTable documented;
  for (const auto& [key, value] : parameters_known(gpu))
    documented.add_dotted(key, key == "compute_capability" ? toml_string(value) : value);
  for (const auto& [key, value] : clocks_known(gpu, base)) documented.add_dotted(key, value);
  TomlTable assumed;
  for (const auto& [key, value] : parameters_implied(gpu, base))
    assumed.add_dotted(key, key == "shared.carve_outs_kib" ? toml_array(split(value, ',')) : value);
  return "# The documented parameters come from the NVIDIA driver. The rest are those of the base.\n" +
         root.lines() + documented.section("[documented]") + assumed.section("[assumed]");
}

}  // namespace warpglass::measure
