#include <gmock/gmock.h>

#include "tests/core/launch/binding.h"
#include "tests/support/refused.h"

namespace warpglass::launch {
namespace {

using testing::refused;

TEST_F(Binding, RefusesBadLaunches) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"gird = 1", "k.toml:4: unknown key 'gird'"},
      {"grid = [0]", "k.toml:4: 'grid'"},
      {"grid = 1", "name one of the kernels"},
      {"kernel = 'saxpy'\ngrid = 1", "needs a block size"},
      {"kernel = 'saxpy'\ngrid = [1, 65536]\nblock = 1", "1 to 65535"},
      {"kernel = 'saxpy'\ngrid = 1\nblock = [64, 32]", "CUDA allows 1024"},
      {"kernel = 'by_value'\ngrid = 1\nblock = 256", "allows 128 threads"},
      {"kernel = 'triton'\ngrid = 1\nblock = 32", "requires a block of 64"},
  };
  for (const auto& one : cases) EXPECT_THAT([&] { bind("", one.first); }, refused(one.second));
}

}  // namespace
}  // namespace warpglass::launch
