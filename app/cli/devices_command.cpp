#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/cli/commands.h"
#include "app/cli/layout.h"
#include "app/cli/options.h"
#include "core/report/readable.h"

namespace warpglass::cli {
namespace {

struct DevicesFlags {
  std::string name;
  std::vector<std::string> settings;
  OutputFlags output;
};

using Json = nlohmann::ordered_json;

std::string capability_of(const device::Device& device) {
  return fmt::format("{}.{}", device.compute_capability / 10, device.compute_capability % 10);
}

Json json_of(const device::Device& device) {
  return {{"name", device.name},
          {"title", device.title},
          {"compute_capability", capability_of(device)},
          {"sm_count", device.sm_count},
          {"l1_and_shared_bytes", device.l1_and_shared_bytes},
          {"l2_bytes", device.l2.bytes},
          {"figures", device.figures},
          {"origins", device.origins}};
}

std::string overview_of(const std::vector<device::Device>& devices) {
  Table table("<>>>>><");
  table.add({"name", "CC", "SMs", "warps an SM", "L1 + shared", "L2", ""});
  for (const device::Device& device : devices) {
    table.add({device.name, capability_of(device), std::to_string(device.sm_count),
               std::to_string(device.warps_per_sm), report::readable_bytes(device.l1_and_shared_bytes),
               report::readable_bytes(static_cast<double>(device.l2.bytes)), device.title});
  }
  return table.text() +
         "\n`warpglass devices NAME` shows each figure, which --set can change, and its origin.\n";
}

std::string details_of(const device::Device& device) {
  Table table("<<<");
  for (const auto& [key, text] : device.figures) table.add({key, device.origins.at(key), text});
  return fmt::format("{}\n{}", device.title, table.text());
}

ExitStatus devices_command(const DevicesFlags& flags, const Console& console) {
  check_output(flags.output.path);
  std::vector<device::Device> devices;
  for (const std::string& name : flags.name.empty() ? device::preset_names() : std::vector{flags.name}) {
    devices.push_back(device::load_device(name, parse_settings(flags.settings)));
  }
  std::ranges::stable_sort(devices, {}, &device::Device::compute_capability);
  Json json;
  for (const device::Device& device : devices) json["devices"].push_back(json_of(device));
  deliver(flags.output, json.dump(1, ' ', false, Json::error_handler_t::replace),
          flags.name.empty() ? overview_of(devices) : details_of(devices.front()), console);
  return done;
}

}  // namespace

Action declare_devices(CLI::App& command) {
  const auto flags = std::make_shared<DevicesFlags>();
  Options options(command);
  options.one("NAME", "", flags->name, "A preset or a device file to show in full");
  options.many("--set", "KEY=VALUE", flags->settings, "Change a figure, such as l1.ways=8");
  options.output(flags->output);
  return [flags](const Console& console) { return devices_command(*flags, console); };
}

}  // namespace warpglass::cli
