#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>

#include "core/launch/memory.h"
#include "core/ptx/signature.h"

// Whether a data file holds the element type that the kernel reads.
namespace warpglass::launch {

/// An error message, by parameter index, for each pointer into a file of the wrong element type.
/// `parameters` is laid out by the signature.
std::map<size_t, std::string> file_type_errors(const ptx::Signature& kernel,
                                               std::span<const std::byte> parameters, const Memory& memory);

/// Throws InputError if the variable's PTX type or alignment rules out the file's element type.
void check_file_type(const ptx::Variable& variable, const DataFile& file);

}  // namespace warpglass::launch
