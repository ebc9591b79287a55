#pragma once

#include <gmock/gmock.h>

#include "core/base/errors.h"

namespace warpglass::device {

inline auto refused(const std::string& cause) {
  return ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(cause));
}

}  // namespace warpglass::device
