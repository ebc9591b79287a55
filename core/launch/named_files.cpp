#include "core/launch/named_files.h"

#include "core/base/output_guard.h"
#include "core/launch/npy.h"

namespace warpglass::launch {
namespace {

void add_argument_files(const std::vector<Argument>& arguments, const std::filesystem::path& folder,
                        std::vector<std::filesystem::path>& files) {
  for (const Argument& argument : arguments) {
    if (has_npy_extension(argument.text)) files.push_back(folder / argument.text);
    add_argument_files(argument.fields, folder, files);
  }
}

}  // namespace

std::vector<std::filesystem::path> data_files_of(const LaunchFile& file) {
  std::vector<std::filesystem::path> files;
  for (const auto* buffers : {&file.buffers, &file.variables}) {
    for (const BufferSpec& buffer : *buffers) {
      if (!buffer.file.empty()) files.push_back(buffer.file);
      add_argument_files(buffer.values, file.folder, files);
    }
  }
  for (const LaunchSpec& launch : file.launches) add_argument_files(launch.arguments, file.folder, files);
  return files;
}

void note_inputs_of(const LaunchFile& file) {
  note_input(file.source);
  for (const std::filesystem::path& path : data_files_of(file)) note_input(path);
}

}  // namespace warpglass::launch
