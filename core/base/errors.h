#pragma once

#include <stdexcept>

namespace warpglass {

/// Bad or unsupported input. The message is complete and fit to show, with FILE:LINE where there is one.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A required tool, library or device is missing. The message says how to get it.
class MissingToolError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller's stop token ended the work.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

}  // namespace warpglass
