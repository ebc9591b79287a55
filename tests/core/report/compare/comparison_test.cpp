#include <gmock/gmock.h>

#include "core/report/compare/comparison.h"
#include "core/report/derived.h"

namespace warpglass::report {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Report named(const std::vector<std::string>& names) {
  Report report;
  for (const std::string& name : names) report.kernels.push_back({{}, name});
  return report;
}

class Comparison : public ::testing::Test {
 protected:
  KernelComparison compared() const { return compare_launches(left, right, {}); }

  template <typename Item>
  static std::vector<std::string> keys_of(const std::vector<Item>& items) {
    std::vector<std::string> keys(items.size());
    std::ranges::transform(items, keys.begin(), &Item::key);
    return keys;
  }

  Report left{
      Origin::predicted, {"h100", "NVIDIA H100 SXM", "9.0", 132}, {}, {}, {{{}, "k", {8, 8, 1}, {32, 1, 1}}}};
  Report right{Origin::imported, {}, {}, {}, {{{}, "k", kUnknownSize, kUnknownSize}}};
  Counters& predicted = left.kernels[0].counters;
  Counters& measured = right.kernels[0].counters;
};

TEST_F(Comparison, LaunchesPairByNameAndOrder) {
  using Pairs = std::vector<LaunchPair>;
  EXPECT_EQ(pair_launches(named({"a", "b", "a", "c"}), named({"b", "a", "a", "a"})),
            (Pairs{{0, 1}, {1, 0}, {2, 2}}));
  EXPECT_EQ(pair_launches(named({"a"}), named({"b"})), (Pairs{{0, 0}}));
  EXPECT_EQ(
      pair_launches(named({"f<4u, true>", "f<8u, true>"}), named({"f<(unsigned int)8, (bool)1>", "f<2, 1>"})),
      (Pairs{{1, 0}}));
  EXPECT_EQ(pair_launches(named({"x::y::f<4>", "x::g"}), named({"z::g", "y::f"})), (Pairs{{0, 1}}));
}

TEST_F(Comparison, OnlyWhatBothKnowCanMismatch) {
  EXPECT_THAT(compared().mismatches, IsEmpty());
  measured = {{"launch__grid_size", 64}, {"launch__block_size", 64}};
  right.device = {.title = "NVIDIA H100 80GB HBM3", .compute_capability = "9.0", .sm_count = 132};
  EXPECT_THAT(keys_of(compared().mismatches), ElementsAre("block"));
  right.kernels[0].name = "other";
  right.kernels[0].grid = {64, 1, 1};
  right.device.title = "NVIDIA H200";
  EXPECT_THAT(keys_of(compared().mismatches), ElementsAre("name", "grid", "block", "device"));
}

TEST_F(Comparison, EachValueHasItsBasisAndItsError) {
  predicted = {{counter::kLoadRequests, 10}, {counter::kLoadSectors, 40}, {counter::kL2HitRate, 50}};
  measured = {{kLoadSectorsPerRequest, 5}, {counter::kL2HitRate, 47}};
  right.kernels[0].measurement.emplace().spread = {{counter::kL2HitRate, 6}};
  const auto counters = compared().counters;
  ASSERT_EQ(counters.size(), 2);
  EXPECT_EQ(counters[0].left.basis, Basis::exact);
  EXPECT_EQ(counters[0].readable_difference(), "+25%");
  EXPECT_EQ(counters[1].left.basis, Basis::modelled);
  EXPECT_EQ(counters[1].right.basis, Basis::measured);
  EXPECT_EQ(readable_reading(CounterTerm::Unit::percent, counters[1].right), "47% ± 3");
  EXPECT_EQ(counters[1].readable_difference(), "−3.0 points");
  EXPECT_FALSE(counters[1].differs());

  left.kernels[0].sampled_fraction = 0.1;
  left.kernels[0].sampling.emplace().errors = {{counter::kL2HitRate, 2}};
  EXPECT_THAT(
      to_json(left, right, {compared()}),
      HasSubstr(R"({"left":50,"right":47,"difference":-3,"left_basis":"sampled","right_basis":"measured",)"
                R"("left_error":2,"right_error":3})"));
}

TEST_F(Comparison, AShortKernelsRatesAreUnreliable) {
  predicted = {{counter::kL2HitRate, 50}};
  for (const auto& [nanoseconds, rate, is_unreliable] :
       {std::tuple(3e3, 50, true), std::tuple(3e5, 50, false), std::tuple(3e5, 104, true)}) {
    measured = {{counter::kL2HitRate, rate}, {kDuration, nanoseconds}};
    EXPECT_EQ(compared().counters.at(0).right.is_unreliable, is_unreliable);
    EXPECT_EQ(compared().warnings.size(), is_unreliable ? 1 : 0);
  }
}

TEST_F(Comparison, GapsAreGivenOnlyWhereTheyApply) {
  predicted = measured = {{counter::kDramWritten, 100}, {counter::kLoadSectors, 1000}};
  EXPECT_THAT(compared().gaps, IsEmpty());
  measured = {{counter::kDramWritten, 200}, {counter::kLoadSectors, 1002}};
  EXPECT_THAT(keys_of(compared().gaps), ElementsAre("ecc", "dirty_lines", "replays"));
  measured = {
      {counter::kDramWritten, 200}, {counter::kLoadSectors, 2000}, {"device__attribute_ecc_enabled", 0}};
  EXPECT_THAT(keys_of(compare_launches(right, left, {}).gaps), ElementsAre("build", "dirty_lines"));
  right.origin = report::Origin::predicted;
  EXPECT_THAT(compared().gaps, IsEmpty());
}

TEST_F(Comparison, EveryPredictedCounterThatDiffersHasAReason) {
  for (const CounterTerm& term : counter_terms()) {
    for (const double value : {20.0, 80.0}) {
      predicted = {{std::string(term.name), 50}};
      measured = {{std::string(term.name), value}};
      EXPECT_THAT(compared().gaps, Contains(Field(&Gap::counters, Contains(term.name)))) << term.name;
    }
  }
}

TEST_F(Comparison, AgreementIsTheMeanOverLaunches) {
  Report a = named({"k", "k"});
  Report b = a;
  a.kernels[0].counters = a.kernels[1].counters = b.kernels[0].counters = {{counter::kDramRead, 100}};
  b.kernels[1].counters = {{counter::kDramRead, 80}};
  EXPECT_EQ(agreements_of(a, b, pair_launches(a, b)).at(0).readable_mean(), "10%");
}

}  // namespace
}  // namespace warpglass::report
