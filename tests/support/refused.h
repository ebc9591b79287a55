#pragma once

#include <gmock/gmock.h>

#include <string>

#include "core/base/errors.h"

namespace warpglass::testing {

/// Matches a function that throws an InputError whose message contains the text.
inline auto refused(const std::string& text) {
  return ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(text));
}

}  // namespace warpglass::testing
