#pragma once

#include <cstddef>
#include <functional>

namespace warpglass {

/// Calls `task` with each number below `count`, on one thread per core. If any throw, the exception of the
/// lowest number is passed on.
void for_each_in_parallel(size_t count, const std::function<void(size_t)>& task);

}  // namespace warpglass
