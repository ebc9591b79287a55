#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>

#include "core/launch/memory.h"
#include "core/ptx/signature.h"

// Whether a data file holds the numbers that the kernel will read it as.
namespace warpglass::launch {

/// By the index of each parameter that points into a file of other numbers: why, and how to convert it.
/// `parameters` is laid out by the signature.
std::map<size_t, std::string> file_type_errors(const ptx::Signature& kernel,
                                               std::span<const std::byte> parameters, const Memory& memory);

/// Throws InputError if the little that PTX says of a variable rules out the file's numbers.
void check_file_type(const ptx::Variable& variable, const DataFile& file);

}  // namespace warpglass::launch
