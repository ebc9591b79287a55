#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/cli/commands.h"
#include "app/cli/target_flags.h"
#include "app/cli/watcher.h"
#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/report/document/readable.h"

namespace warpglass::cli {
namespace {

struct DevicesFlags {
  std::string name;
  std::vector<std::string> settings;
  OutputFlags output;
  bool from_gpu = false;
  TargetFlags target;
};

using Json = nlohmann::ordered_json;

Json json_of(const device::Device& device) {
  return {{"name", device.name},
          {"title", device.title},
          {"compute_capability", device::capability_text(device.compute_capability)},
          {"sm_count", device.sm_count},
          {"l1_and_shared_bytes", device.l1_and_shared_bytes},
          {"l2_bytes", device.l2.bytes},
          {"figures", device.parameters},
          {"origins", device.origins}};
}

std::string overview_of(const std::vector<device::Device>& devices) {
  document::Table table("<>>>>><", {"Name", "CC", "SMs", "Warps/SM", "L1 + shared", "L2", "GPU"});
  for (const device::Device& device : devices) {
    table.add({device.name, device::capability_text(device.compute_capability),
               std::to_string(device.sm_count), std::to_string(device.warps_per_sm),
               report::readable_bytes(device.l1_and_shared_bytes),
               report::readable_bytes(static_cast<double>(device.l2.bytes)), device.title});
  }
  return document::terminal_text({table}) +
         "\n`warpglass devices NAME` shows each parameter and its origin. --set changes one.\n";
}

std::string details_of(const device::Device& device) {
  document::Table table("<<<", {"Parameter", "Origin", "Value"});
  for (const auto& [key, text] : device.parameters) table.add({key, device.origins.at(key), text});
  return document::terminal_text({document::Title{device.title}, table});
}

ExitStatus write_device_file(const DevicesFlags& flags, const Console& console) {
  const std::string& path = flags.output.path;
  if (!flags.name.empty() || !flags.settings.empty() || flags.output.json)
    throw InputError("--from-gpu writes a device file, and takes no NAME, --set or --json");
  if (!path.empty()) {
    if (!lower_case(path).ends_with(".toml"))
      throw InputError(fmt::format("a device file's name must end in .toml, but got {}", path));
    // It may be a launch file, or hold parameters that were edited.
    if (std::filesystem::exists(path))
      throw InputError(fmt::format("will not replace {}; remove it first", path));
    check_writable(path);
  }
  std::string text;
  {
    const Watcher watcher(console);
    text = measure::device_file_from_gpu(flags.target.target(), watcher.stop_token());
  }
  if (!path.empty()) write_file(path, text);
  console.print(text);
  return done;
}

ExitStatus devices_command(const DevicesFlags& flags, const Console& console) {
  if (flags.from_gpu) return write_device_file(flags, console);
  if (!(flags.target.via + flags.target.program + flags.target.gpu).empty())
    throw InputError("--via, --remote-program and --gpu need --from-gpu");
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
  options.many("--set", "KEY=VALUE", flags->settings, "Change a device parameter, such as l1.ways=8");
  options.output(flags->output);
  options.group("A real GPU");
  options.flag("--from-gpu", flags->from_gpu, "Print a device file for the GPU; -o FILE.toml also saves it");
  flags->target.declare(options);
  return [flags](const Console& console) { return devices_command(*flags, console); };
}

}  // namespace warpglass::cli
