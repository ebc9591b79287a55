#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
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

/// Checks the header against the file's size. Throws InputError naming the path.
NpyHeader read_npy_header(const std::filesystem::path& path);

/// Saves a buffer's contents with its type and shape, whole or not at all. Throws InputError.
void write_npy(const std::filesystem::path& path, const Buffer& buffer, std::span<const std::byte> contents);

/// The product of the sizes, or anything above kMaxBufferBytes if it is larger than that.
uint64_t count_of(const std::vector<uint64_t>& shape);

}  // namespace warpglass::launch
