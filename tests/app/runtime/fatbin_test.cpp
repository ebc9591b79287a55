#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/compile/fatbin.h"

namespace warpglass::program {
namespace {

TEST(Fatbins, ThatAreCutShortAreRefused) {
  const std::string header("\x50\xED\x55\xBA\1\0\x10\0\x40\0\0\0\0\0\0\0", 16);
  std::vector<std::string> notes;
  for (const size_t bytes : {0, 10, 64})
    EXPECT_THROW(compile::ptx_in_fatbins(header + std::string(bytes, '\0'), 80, notes), InputError);
}

}  // namespace
}  // namespace warpglass::program
