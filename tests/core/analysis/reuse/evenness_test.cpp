#include "core/report/set_evenness.h"
#include "tests/core/analysis/profile_fixture.h"

namespace warpglass::testing {
namespace {

using report::CacheLevel;
using report::Evenness;

report::Kernel small_l1_product(const std::string& index) {
  auto file = launch::read_launch_file(WARPGLASS_SOURCE_DIR "/resources/examples/matmul.toml");
  Job job = prepare_job(file);
  job.device = device::load_device("a100", {{"l1.sets", "64"}, {"l1.ways", "4"}, {"l1.index", index}});
  return run(job, {}).kernel();
}

TEST(Evenness, HashedCachesAreEvenHoweverSparselyTheyAreUsed) {
  for (const char* name : {"matmul_tiled", "saxpy", "transpose"}) {
    const report::Kernel kernel = predict_example(name).kernels.back();
    for (const CacheLevel level : {CacheLevel::l1, CacheLevel::l2})
      EXPECT_EQ(Evenness(kernel, level).verdict(), Evenness::Verdict::even) << name;
  }
}

TEST(Evenness, AModuloIndexCrowdsAProductIntoAFewSetsAtATime) {
  const report::Kernel modulo = small_l1_product("modulo");
  const Evenness evenness(modulo, CacheLevel::l1);
  EXPECT_EQ(evenness.verdict(), Evenness::Verdict::uneven_in_time);
  EXPECT_NEAR(evenness.crowded_sets(), 8, 1);
  const report::Kernel hashed = small_l1_product("hashed");
  EXPECT_EQ(Evenness(hashed, CacheLevel::l1).verdict(), Evenness::Verdict::even);
}

TEST(Evenness, AStrideOfTheSetCountUsesOneSetThroughout) {
  const report::Kernel kernel = run(sweep(32, 8, 3)).kernel();
  const Evenness evenness(kernel, CacheLevel::l1);
  EXPECT_EQ(evenness.verdict(), Evenness::Verdict::uneven_in_total);
  EXPECT_EQ(evenness.crowded_sets(), 1);
  EXPECT_EQ(evenness.crowded_share(), 1);
}

}  // namespace
}  // namespace warpglass::testing
