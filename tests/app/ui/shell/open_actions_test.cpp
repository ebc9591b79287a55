#include <QRegularExpression>

#include "core/report/json.h"
#include "tests/app/ui/window_fixture.h"
#include "tests/core/report/sample_report.h"

namespace warpglass::ui {
namespace {

using OpenedFiles = Window;

TEST_F(OpenedFiles, RecentFilesAreInTheMenuAndOnTheNextWelcomePage) {
  const fs::path launch = folder.write("a&b.toml", kCommentedLaunch);
  open(launch);
  open(folder.path() / "missing.ptx");
  open(ptx);
  choose({"File", "Open recent", "2  ab.toml"});
  EXPECT_EQ(window->bench().path, launch);
  start_window();
  EXPECT_EQ(find<QPushButton>("recent2"), nullptr);
  click("recent0");
  wait();
  EXPECT_EQ(loads(), 2) << error();
}

TEST_F(OpenedFiles, ADamagedReportIsRefusedAndTheLastOneStays) {
  const std::string json = report::to_json(report::sample_report());
  open(folder.write("good.json", json));
  const auto replaced = [&](const std::string& key, const std::string& with) {
    return QString::fromStdString(json).replace(QRegularExpression(key.c_str()), with.c_str()).toStdString();
  };
  for (const std::string& damaged :
       {std::string(), json.substr(0, json.size() / 2), std::string("[1]"),
        replaced(R"("format": ?1)", R"("format": 99)"), replaced(R"("grid": ?\[)", R"("grid": ["x", )"),
        replaced(R"("kernels": ?\[)", R"("kernels": [7, )")}) {
    open(folder.write("damaged.json", damaged));
    EXPECT_THAT(error(), ::testing::HasSubstr("damaged.json")) << damaged.substr(0, 200);
    EXPECT_EQ(window->bench().path.filename(), "good.json");
    EXPECT_EQ(loads(), 2);
  }
}

}  // namespace
}  // namespace warpglass::ui
