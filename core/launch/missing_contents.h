#pragma once

#include <string>
#include <utility>

#include "core/base/errors.h"

namespace warpglass::launch {

/// Contents that were neither given nor written decide an address.
class MissingContents : public InputError {
 public:
  MissingContents(const std::string& message, std::string buffer_name)
      : InputError(message), buffer(std::move(buffer_name)) {}

  std::string buffer;  ///< As in BufferSpec::name.
};

}  // namespace warpglass::launch
