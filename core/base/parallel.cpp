#include "core/base/parallel.h"

#include <algorithm>
#include <future>
#include <thread>
#include <vector>

namespace warpglass {

void for_each_in_parallel(size_t count, const std::function<void(size_t)>& task) {
  const size_t parts = std::max<size_t>(std::min<size_t>(std::thread::hardware_concurrency(), count), 1);
  const auto run_part = [&](size_t part) {
    for (size_t number = count * part / parts; number < count * (part + 1) / parts; ++number) task(number);
  };
  std::vector<std::future<void>> others;
  others.reserve(parts - 1);
  for (size_t part = 1; part < parts; ++part) others.push_back(std::async(run_part, part));
  run_part(0);
  for (std::future<void>& other : others) other.get();
}

}  // namespace warpglass
