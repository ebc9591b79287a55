#pragma once

#include <string>
#include <utility>

#include "core/base/errors.h"

namespace warpglass::launch {

/// An address depends on a buffer's contents, which were neither given nor written by a kernel.
class MissingContents : public InputError {
 public:
  MissingContents(const std::string& message, std::string buffer_name)
      : InputError(message), buffer(std::move(buffer_name)) {}

  std::string buffer;  ///< As in BufferSpec::name.
};

}  // namespace warpglass::launch
