#include "core/launch/buffer_file.h"

#include <fmt/core.h>

#include <fstream>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/launch/npy.h"

namespace warpglass::launch {
namespace {

NpyHeader raw_layout(const BufferSpec& spec) {
  const std::string path = spec.file.string();
  const std::string extension = lower_case(spec.file.extension().string());
  for (const char* container : {".npz", ".pt", ".csv", ".txt"}) {
    if (extension == container) {
      throw InputError(fmt::format("{} files such as {} are not supported; save the array with numpy.save",
                                   extension, path));
    }
  }
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(spec.file, error);
  if (error) throw InputError(fmt::format("cannot read {}: {}", path, error.message()));
  const Element& type = element_named(spec.type.empty() ? "u8" : spec.type);
  if (size % type.bytes != 0) {
    throw InputError(
        fmt::format("{} has {} bytes, which is not a whole number of {} elements", path, size, type.name));
  }
  return {.type = &type, .data_bytes = size};
}

}  // namespace

Buffer buffer_from_file(const BufferSpec& spec) {
  const NpyHeader layout = has_npy_extension(spec.file) ? read_npy_header(spec.file) : raw_layout(spec);
  const Element& type = spec.type.empty() ? *layout.type : element_named(spec.type);
  // NumPy alone can hold bfloat16 only as 16-bit integers.
  const bool holds_bf16_bits = type.name == "bf16" && layout.type->bytes == 2 && !layout.type->is_floating();
  if (&type != layout.type && !holds_bf16_bits) {
    throw InputError(fmt::format("{} holds {}, not {}", spec.file.string(), layout.type->name, type.name));
  }
  Buffer buffer{.bytes = layout.data_bytes, .element_type = std::string(type.name), .shape = layout.shape};
  buffer.fill = [path = spec.file, offset = layout.data_offset](std::span<std::byte> bytes) {
    std::ifstream file(path, std::ios::binary);
    file.seekg(static_cast<std::streamoff>(offset));
    if (!file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
      throw InputError(
          fmt::format("cannot read {}: it is unreadable, or has changed since it was opened", path.string()));
    }
  };
  return buffer;
}

}  // namespace warpglass::launch
