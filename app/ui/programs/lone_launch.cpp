#include "app/ui/programs/lone_launch.h"

#include <fmt/core.h>

#include "app/ui/launch_form/outline.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/compile/source_texts.h"
#include "core/ptx/names.h"

namespace warpglass::ui {
namespace {

std::optional<launch::LaunchFile> saved_launch(const std::filesystem::path& folder) {
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".toml") return launch::read_launch_file(entry.path());
  }
  return std::nullopt;
}

std::optional<launch::LaunchFile> from_own_source(launch::LaunchFile file, const program::Request& request,
                                                  const std::string& kernel, const std::stop_token& stop) {
  if (request.files.size() != 1 || !compile::is_cuda_source(request.files[0])) return std::nullopt;
  file.source = request.files[0];
  file.compile = request.compile;
  launch::LaunchSpec& launch = file.launches[0];
  launch.registers.reset();  // an edit may change them
  try {
    for (const std::string& name : {kernel, launch.kernel}) {  // overloads need the mangled name
      launch.kernel = name;
      if (outline_of(file, stop).find(name) != nullptr) return file;
    }
  } catch (const InputError&) {
    return std::nullopt;  // a program's flags may be the linker's
  }
  return std::nullopt;
}

}  // namespace

launch::LaunchFile take_launch(program::Request request, uint64_t number, const std::string& kernel,
                               const std::filesystem::path& folder, Progress& progress,
                               const std::stop_token& stop) {
  request.filter = {.count = 0, .pinned = {number}};
  request.save_folder = folder;
  request.stops_after_saving = true;
  const report::Report run = program::run(request, {[](std::string_view) {}}, progress, stop);
  if (stop.stop_requested()) throw Cancelled();
  std::optional<launch::LaunchFile> file = saved_launch(folder);
  if (!file || ptx::demangled(file->launches[0].kernel).name != kernel) {
    throw InputError(
        fmt::format("The program was run again, and this time it did not reach {} as launch {}. {}", kernel,
                    number, joined(run.program->unsupported, " ")));
  }
  file->locations.clear();
  file->launches[0].where.clear();
  return from_own_source(*file, request, kernel, stop).value_or(*file);
}

}  // namespace warpglass::ui
