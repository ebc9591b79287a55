#include <gmock/gmock.h>

#include "core/compile/fatbin.h"
#include "tests/support/refused.h"

namespace warpglass::compile {
namespace {

using testing::refused;

/// A fatbin with one PTX entry. If `stated_bytes` is given, the PTX is an LZ4 block that claims that size.
std::string fatbin_of(std::string body, uint64_t stated_bytes = 0) {
  if (stated_bytes != 0) body.insert(0, {'\xF0', static_cast<char>(body.size() - 15)});  // only literals
  const uint64_t size = body.size();
  const uint64_t header[] = {0x0010'0001'BA55'ED50,           64 + size, 0x40'0101'0001, size, size, 0, 0,
                             stated_bytes != 0 ? 0x2000U : 0, 0,         stated_bytes};
  return std::string(reinterpret_cast<const char*>(header), sizeof header) + body;
}

constexpr auto kFatbinPtx = ".version 8.0\n.target sm_80\n";

TEST(Fatbin, GivesItsPtxUnlessItIsTruncatedOrTooNew) {
  std::vector<std::string> notes;
  const std::string whole = fatbin_of(kFatbinPtx);
  EXPECT_EQ(ptx_in_fatbins(whole, 80, notes).at(0).text, kFatbinPtx);
  EXPECT_THAT([&] { ptx_in_fatbins(whole, 75, notes); }, refused("its PTX is for sm_80"));
  for (size_t size = 1; size < whole.size(); ++size)
    EXPECT_THAT([&] { ptx_in_fatbins(whole.substr(0, size), 80, notes); }, refused("damaged")) << size;
}

TEST(Fatbin, AnEntryThatOverstatesItsSizeHoldsNoMemory) {
  std::vector<std::string> notes;
  const std::vector<ModuleCode> modules = ptx_in_fatbins(fatbin_of(kFatbinPtx, 200 << 20), 80, notes);
  EXPECT_EQ(modules.at(0).text, kFatbinPtx);
  EXPECT_LT(modules.at(0).text.capacity(), 4096U);
}

}  // namespace
}  // namespace warpglass::compile
