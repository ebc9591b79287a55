#pragma once

#include <exception>

namespace warpglass {

/// The error's message, or a plain one if memory or threads ran out. It allocates nothing.
const char* message_of(const std::exception& error);

/// Where running out of memory cannot be caught, as in a destructor or a helper thread, makes the process
/// print a message after `prefix` and exit with `status` instead of aborting.
void exit_when_out_of_memory(const char* prefix, int status);

}  // namespace warpglass
