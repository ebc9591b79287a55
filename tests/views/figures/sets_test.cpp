#include "core/report/replay/culprits.h"
#include "tests/views/views_fixture.h"

namespace warpglass::views {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

using SetsFigure = Views;

TEST_F(SetsFigure, SetsNameTheirUsersAndOwnUpToTheMapping) {
  const Figure sets = figure("sets");
  EXPECT_THAT(sets.title, StartsWith("L2"));
  EXPECT_THAT(sets.note, HasSubstr("the model's"));
  EXPECT_THAT(
      sets.rows.at(0).panels.at(0).probe({150, 1021}).text,
      AllOf(StartsWith("Sets 1,020 to 1,021, model cycles 100 to 199\n1 access"), HasSubstr("k.cu:7")));
  EXPECT_THAT(labels_of(figure("sets", {{"level", "l1"}, {"metric", "misses"}})), HasSubstr("no L1 misses"));
  EXPECT_THAT(labels_of(figure("sets", {{"metric", "conflicts"}})),
              HasSubstr("holds no conflict misses by set"));
}

TEST_F(SetsFigure, EvenUseLooksCalmAndConflictsLeadToTheWorstSet) {
  kernel.misses = report::PerLevel<report::MissCauses>{};
  const Figure healthy = figure("sets");
  EXPECT_EQ(healthy.title, "L2 use is even over its 1,022 sets");
  EXPECT_EQ(healthy.remarks.at(0).lead, "Healthy L2");
  EXPECT_LT(std::ranges::max(healthy.rows[0].panels[0].map.shares), 0.1);

  kernel.misses->l1.conflict = 3;
  kernel.sets->l1.conflicts = {0, 0, 0, 0, 0, 3, 0, 0};
  EXPECT_EQ(figure("sets").remarks.at(1).pick.sets, (ChosenSets{CacheLevel::l1, 5}));
}

TEST_F(SetsFigure, ARowOpensIntoItsSetsAndTheirAddresses) {
  const ChosenSets row{CacheLevel::l2, 150};
  Subject subject{report, {.sets = row}};
  const Figure saved = make_figure(figure_kind_named("sets"), subject);
  EXPECT_THAT(saved.remarks.at(0).text, HasSubstr("needs the source"));
  EXPECT_EQ(saved.rows.at(1).panels.at(0).probe({602.5, 0}).pick.sets,
            (ChosenSets{CacheLevel::l2, 150, 602}));

  kernel.arrays = {{{{"a", report::Space::global, 4096, 4, 64, report::ShapeOrigin::given}}}};
  const report::Culprits culprits{
      .marks = {{"a", {8}}},
      .refetches = 6,
      .conflicts = {{report::kMarkupName, "a", {"src/k.cu", 9}, {"src/k.cu", 7}, 6}},
      .residents = {{{"a", 384, 512}, {"src/k.cu", 7}, 7, 7, 6, report::ByteRange{"b", 0, 32}}}};
  const report::Detail detail{.query = {.sets = row},
                              .culprits = std::make_shared<report::Culprits>(culprits)};
  subject.detail = &detail;
  const Figure replayed = make_figure(figure_kind_named("sets"), subject);
  EXPECT_THAT(labels_of(replayed), AllOf(HasSubstr(std::string(report::kMarkupName) + " evicts a"),
                                         HasSubstr("a[1][32..63]"), HasSubstr("evicted by b, bytes 0..31")));
  EXPECT_EQ(replayed.remarks.back().pick.view, "arrays");
}

}  // namespace
}  // namespace warpglass::views
