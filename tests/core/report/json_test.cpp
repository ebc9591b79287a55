#include <gmock/gmock.h>

#include <algorithm>
#include <functional>

#include "core/base/errors.h"
#include "core/report/contention.h"
#include "core/report/derived.h"
#include "core/report/document/readable.h"
#include "core/report/json.h"
#include "tests/core/report/sample_report.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::report {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

Report read_text(const std::string& text) {
  const testing::ScratchFolder folder;
  return read_report(folder.write("r.json", text));
}

std::string refusal_of(const std::string& text) {
  try {
    read_text(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Json, SurvivesARoundTrip) {
  const std::string json = to_json(sample_report());
  const Report read = read_text(json);
  EXPECT_EQ(to_json(read), json);
  EXPECT_EQ(read.kernels.at(0).reuse->l1.bins.back().to, UINT64_MAX);
  EXPECT_EQ(read.kernels.at(0).lines.at(0).accesses.at(0).example.offsets.at(5), -1);
}

TEST(Json, WritesBaseMembersInlineAndWholeNumbersAsIntegers) {
  EXPECT_THAT(
      to_json(sample_report()),
      AllOf(StartsWith(R"({"format":1,"origin":"predicted")"), HasSubstr(R"("sharing":{"first_touch":5,)"),
            HasSubstr(R"(op_ld.sum":64,)"), HasSubstr(R"(rate.pct":12.5,)")));
}

TEST(Json, LeavesOutWhatIsUnknown) {
  EXPECT_THAT(to_json({.kernels = {{}}}), AllOf(Not(HasSubstr("reuse")), Not(HasSubstr("null"))));
}

TEST(Json, ReplacesInvalidUtf8) {
  EXPECT_EQ(read_text(to_json({.notes = {"a\xff"}})).notes.at(0), "a\uFFFD");
}

TEST(Json, ToleratesMissingAndUnknownKeysABomAndCrlf) {
  const Report read =
      read_text("\xEF\xBB\xBF{\"format\": 1,\r\n\"new\": [1], \"kernels\": [{\"name\": \"[\\\"k\"}]}\r\n");
  EXPECT_EQ(read.kernels.at(0).name, "[\"k");
  EXPECT_FALSE(read.kernels.at(0).sets);
}

TEST(Json, RefusesWhatIsNoReport) {
  const std::string kernel = R"({"format":1,"kernels":[)";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "empty"},
           {to_json(sample_report()).substr(0, 500), "cut short"},
           {"{\n\n?}", "line 3"},
           {"[1]", "lacks the keys"},
           {R"({"format":2,"kernels":[]})", "format 2"},
           {std::string(100000, '['), "nested"},
           {kernel + R"({"name":3}]})", "kernels[0].name should be a string"},
           {kernel + R"({"grid":[1,1]}]})", "three numbers"},
           {kernel + R"({"lines":[{"line":-1}]}]})", "kernels[0].lines[0].line should be in range"},
           {kernel + R"({"counters":{"a":1e999}}]})", "too large"}}) {
    EXPECT_THAT(refusal_of(text), AllOf(HasSubstr("r.json"), HasSubstr(cause)));
  }
}

TEST(Json, RefusesTablesThatDisagree) {
  for (const auto& [member, damage] : std::vector<std::pair<std::string, std::function<void(Kernel&)>>>{
           {"sets.l2.by_time", [](Kernel& k) { k.sets->l2.by_time.misses[3].pop_back(); }},
           {"sets.l1.by_sm", [](Kernel& k) { k.sets->l1.by_sm.accesses.pop_back(); }},
           {"sets.l1.misses", [](Kernel& k) { k.sets->l1.misses.clear(); }},
           {"sets.l1.conflicts", [](Kernel& k) { k.sets->l1.conflicts = std::vector<uint64_t>(3); }},
           {"by_sm.conflicts", [](Kernel& k) { k.sets->l1.by_sm.conflicts.emplace(8); }},
           {"activity should", [](Kernel& k) { k.activity = Activity{.resident = {{1}, {1, 2}}}; }},
           {"activity.blocks", [](Kernel& k) { k.activity = Activity{.blocks = {{0, 5000, 0, 1}}}; }},
           {"sets_per_group", [](Kernel& k) { k.sets->l1.sets_per_group = 0; }},
           {"groups", [](Kernel& k) { k.sets->l2.groups.pop_back(); }},
           {"block_pairs", [](Kernel& k) { k.sharing->block_pairs[0][1] = 5; }},
           {"warp_pairs", [](Kernel& k) { k.sharing->warps = 1; }},
           {"launches", [](Kernel& k) { k.sharing->launches[0].launch = 1; }},
           {"buffers[0].reuse.l2", [](Kernel& k) { k.buffers[0].reuse->l2.bins[0].to = 8; }},
           {"lines[0].coalescing.strip", [](Kernel& k) { k.lines[0].coalescing->strip.pop_back(); }},
           {"locks[0].spans", [](Kernel& k) { k.locks->at(0).spans[0].requested = 11; }},
           {"locks[1].spans", [](Kernel& k) { k.locks->at(1).spans[0].released = UINT64_MAX; }},
           {"ascend by", [](Kernel& k) { std::ranges::reverse(k.locks->at(0).spans); }},
           {"locks[1].waiters", [](Kernel& k) { k.locks->at(1).waiters[0].requested = UINT64_MAX; }},
           {"mean_queue", [](Kernel& k) { k.locks->at(0).mean_queue = -1; }},
           {"offsets", [](Kernel& k) { k.lines[1].accesses[0].example.offsets.push_back(0); }}}) {
    Report report = sample_report();
    damage(report.kernels[0]);
    EXPECT_THAT(refusal_of(to_json(report)), HasSubstr(member));
  }
}

}  // namespace
}  // namespace warpglass::report
