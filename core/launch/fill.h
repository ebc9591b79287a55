#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "core/launch/buffer_spec.h"
#include "core/launch/element.h"

namespace warpglass::launch {

using Fill = std::function<void(std::span<std::byte>)>;

/// A function that writes the spec's fill into `count` elements; empty for zeros. The values depend on the
/// spec's name and seed, and not on the machine. Throws InputError.
Fill make_fill(const BufferSpec& spec, const Element& type, uint64_t count);

}  // namespace warpglass::launch
