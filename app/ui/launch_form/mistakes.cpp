#include "app/ui/launch_form/mistakes.h"

#include <fmt/core.h>

#include "app/ui/shell/command_words.h"
#include "core/base/errors.h"
#include "core/compile/flags.h"
#include "core/device/occupancy.h"
#include "core/launch/bind.h"
#include "core/launch/file_types.h"
#include "core/launch/parameters.h"

namespace warpglass::ui {
namespace {

void check_field(Mistakes& mistakes, const std::string& field, const auto& check) {
  try {
    check();
  } catch (const InputError& error) {
    mistakes.emplace(field, error.what());
  }
}

void check_arguments(Mistakes& mistakes, const LaunchText& text, const ptx::Module& module,
                     const KernelOutline& kernel, launch::Memory& memory) {
  const QStringList given = given_arguments(text);
  if (launch::takes_numba_arrays(module, kernel.signature, given.size()))
    return;  // one is for many parameters
  std::vector<std::byte> parameters(kernel.signature.parameter_bytes);
  for (size_t i = 0; i < std::max<size_t>(given.size(), kernel.shown_parameters); ++i) {
    check_field(mistakes, fmt::format("argument{}", i), [&] {
      const std::string typed = given.value(static_cast<qsizetype>(i)).trimmed().toStdString();
      if (i >= kernel.signature.parameters.size()) {
        if (typed.empty()) return;
        throw InputError("the kernel has no such parameter, so empty this field");
      }
      if (typed.empty()) throw InputError("it needs a value");
      const launch::Packed bound =
          launch::bind_argument(module, kernel.signature, i, launch::parse_argument(typed), memory);
      std::ranges::copy(bound.bytes, parameters.begin() + kernel.signature.parameters[i].offset);
    });
  }
  for (const auto& [i, message] : launch::file_type_errors(kernel.signature, parameters, memory))
    mistakes.emplace(fmt::format("argument{}", i), message);
}

Mistakes launch_mistakes(const FormState& form, size_t index, const std::optional<device::Device>& device,
                         std::optional<launch::Memory>& memory) {
  const LaunchText& text = form.text.launches[index];
  const KernelOutline* kernel = form.outline.find(text.kernel.toStdString());
  Mistakes mistakes;
  if (!kernel && form.outline.asked.contains(text.kernel.toStdString()))
    mistakes["kernel"] = "this names no one kernel of the source; choose from the list";
  if (text.awaits_suggestion) return mistakes;
  if (!text.grid.isEmpty() || !form.opened.launches[index].threads)
    check_field(mistakes, "grid", [&] { launch::check_grid(grid_in(text)); });
  check_field(mistakes, "block", [&] {
    const std::optional<Dim3> block = block_in(text);
    if (kernel) launch::block_for(block, *form.outline.module, kernel->signature);
  });
  check_field(mistakes, "shared", [&] {
    const uint32_t bytes = shared_bytes_in(text);
    if (device) device::occupancy_of(*device, {32, 32, bytes, bytes});
  });
  if (kernel && memory) check_arguments(mistakes, text, *form.outline.module, *kernel, *memory);
  return mistakes;
}

}  // namespace

Mistakes find_mistakes(const FormState& form) {
  Mistakes mistakes;
  std::optional<device::Device> device;
  check_field(mistakes, "device", [&] { device = device::load_device(form.text.device.toStdString()); });
  check_field(mistakes, "settings", [&] {
    const device::Settings settings = settings_in(form.text);
    if (device) device = device::load_device(form.text.device.toStdString(), settings);
  });
  check_field(mistakes, "flags", [&] {
    compile::Flags flags;
    compile::add_flags(flags, command_words(form.text.flags), form.opened.compile.flags_folder);
  });
  check_field(mistakes, "seed", [&] { seed_in(form.seed); });
  check_field(mistakes, "seeds", [&] { tries_in(form.tries); });
  if (form.share) check_field(mistakes, "sampling", [&] { share_in(*form.share); });

  launch::LaunchFile file = form.opened;
  for (const auto& entry : form.text.contents)
    check_field(mistakes, "contents:" + entry.first.toStdString(),
                [&] { set_contents_in(file, entry.first, entry.second); });
  std::optional<launch::Memory> memory;
  if (form.outline.module)  // the launch file's own buffers have no field
    check_field(mistakes, "launch", [&] { memory.emplace(file, *form.outline.module); });
  for (size_t i = 0; i < form.text.launches.size(); ++i) {
    Mistakes found = launch_mistakes(form, i, device, memory);
    if (i == form.launch) mistakes.merge(found);
    if (i != form.launch && !found.empty())
      mistakes.emplace("launch", fmt::format("launch {} has a mistake", i + 1));
  }
  return mistakes;
}

void check_fit_to_save(FormState form) {
  const auto refusal = [](const std::string& cause) {
    return InputError("Nothing was saved, since the form has a mistake: " + cause);
  };
  for (const LaunchText& launch : form.text.launches) {
    if (launch.awaits_suggestion)
      throw refusal(fmt::format("no kernel '{}' has been found in the source", launch.kernel.toStdString()));
  }
  form.seed = form.tries = "";
  form.share.reset();
  const Mistakes mistakes = find_mistakes(form);
  if (!mistakes.empty()) throw refusal(mistakes.begin()->second);
}

}  // namespace warpglass::ui
