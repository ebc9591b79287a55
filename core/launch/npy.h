#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include "core/launch/element.h"
#include "core/launch/workload.h"

namespace warpglass::launch {

struct NpyHeader {
  const Element* type = nullptr;
  std::vector<uint64_t> shape;
  uint64_t data_offset = 0;
  uint64_t data_bytes = 0;
};

bool has_npy_extension(const std::filesystem::path& path);

/// Parses the header at the start of a file, and checks it against the file's size. Throws InputError.
NpyHeader parse_npy_header(std::string_view start, uint64_t file_bytes);

/// Like parse_npy_header, but reads the file and names it in errors.
NpyHeader read_npy_header(const std::filesystem::path& path);

/// Saves a buffer's contents with its type and shape, atomically. Throws InputError.
void write_npy(const std::filesystem::path& path, const Buffer& buffer, std::span<const std::byte> contents);

/// The product of the sizes, or anything above kMaxBufferBytes if it is larger than that.
uint64_t count_of(const std::vector<uint64_t>& shape);

}  // namespace warpglass::launch
