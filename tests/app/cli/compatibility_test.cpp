#include <gmock/gmock.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/report/json.h"
#include "tests/app/cli/command_fixture.h"

namespace warpglass::cli {
namespace {

using nlohmann::json;

std::filesystem::path stored(const std::string& name) {
  return WARPGLASS_SOURCE_DIR "/tests/formats/1/" + name;
}

json stored_json(const std::string& name) { return json::parse(std::ifstream(stored(name))); }

TEST(FormatOne, EveryValueOfAStoredReportIsRead) {
  for (const char* name : {"predicted.json", "hung.json", "faulted.json", "sampled_what_if.json",
                           "program.json", "measured.json", "imported.json"}) {
    json read = json::parse(report::to_json(report::read_report(stored(name)))).flatten();
    const json values = stored_json(name).flatten();
    for (const auto& [key, value] : values.items()) ASSERT_EQ(read[key], value) << name << key;
  }
}

// Hit rates are left out, since a better model may change them.
TEST(FormatOne, AStoredLaunchFileGivesTheSameCountsUnderTheSameKeys) {
  const Result result = warpglass({"predict", stored("launches.toml"), "--json"});
  ASSERT_EQ(result.status, done) << result.err;
  const json before = stored_json("predicted.json");
  json now = json::parse(result.out);
  EXPECT_EQ(now["device"], before["device"]);
  for (size_t launch = 0; launch < before["kernels"].size(); ++launch) {
    const json& was = before["kernels"][launch];
    json& is = now["kernels"][launch];
    for (const auto& [key, value] : was.items()) EXPECT_TRUE(is.contains(key)) << key;
    for (const auto& [key, value] : was["counters"].items()) EXPECT_TRUE(is["counters"].contains(key)) << key;
    for (const char* key : {"name", "grid", "block", "status", "footprint_bytes"})
      EXPECT_EQ(is[key], was[key]);
    EXPECT_EQ(is["counters"][report::counter::kLoadSectors], was["counters"][report::counter::kLoadSectors]);
  }
}

TEST(FormatOne, ARequestThatSpansTwoBuffersCountsInEach) {
  const json kernels = json::parse(warpglass({"predict", stored("launches.toml"), "--json"}).out)["kernels"];
  std::vector<std::pair<int, int>> requests_and_sectors;
  for (const json& kernel : kernels) {
    for (const json& line : kernel["lines"]) {
      for (const json& access : line["accesses"]) {
        if (access["buffer"] == "odd")
          requests_and_sectors.emplace_back(access["requests"], access["actual"]);
      }
    }
  }
  EXPECT_THAT(requests_and_sectors, ::testing::ElementsAre(std::pair(2, 8)));
}

TEST(FormatOne, AStoredDeviceFileWithNoBaseStillPredicts) {
  const Result result =
      warpglass({"predict", stored("launches.toml"), "--device", stored("whole_device.toml"), "--json"});
  ASSERT_EQ(result.status, done) << result.err;
  EXPECT_EQ(json::parse(result.out)["device"]["sm_count"], 132);
}

TEST(FormatOne, EveryCommandKeepsItsOptions) {
  std::ifstream lines(stored("commands.txt"));
  int options = 0;
  for (std::string line, command; std::getline(lines, line);) {
    std::istringstream words(line);
    words >> command;
    const std::string help = warpglass({command, "--help"}).out;
    for (std::string option; words >> option; ++options)
      EXPECT_THAT(help, ::testing::ContainsRegex("[ ,]" + option + "[ ,\n]")) << command;
  }
  EXPECT_GT(options, 100);
}

}  // namespace
}  // namespace warpglass::cli
