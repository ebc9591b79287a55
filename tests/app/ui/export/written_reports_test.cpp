#include <QDockWidget>

#include "app/ui/export/export_command.h"
#include "core/base/errors.h"
#include "tests/app/private_project.h"
#include "tests/app/ui/window_fixture.h"
#include "views/source/code_editor.h"
#include "views/source/source_pane.h"

namespace warpglass::ui {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

// Files that the window writes contain no host code and no absolute paths.
class WrittenReports : public Window {
 protected:
  auto is_private() const {
    return AllOf(Not(HasSubstr("HOST_SECRET")), Not(HasSubstr(folder.path().string())));
  }
  views::CodeEditor& editor() const {
    return *dynamic_cast<views::SourcePane&>(*find<QDockWidget>("source_dock")->widget()).current_editor();
  }

  fs::path launch = testing::write_private_project(folder);
};

TEST_F(WrittenReports, ASavedReportShowsTheFileOnDiskOrElseItsDeviceCode) {
  open(launch);
  summary().setFocus();
  answer_dialog(Qt::Key_S, folder.path() / "private/saved.json");
  EXPECT_THAT(written("private/saved.json"), is_private());
  open(folder.path() / "private/saved.json");
  EXPECT_EQ(editor().text(), testing::kPrivateSource);

  start_window();
  open(folder.write(
      "sent.json",
      QString::fromStdString(written("private/saved.json")).replace("k.cu", "elsewhere.cu").toStdString()));
  EXPECT_THAT(std::string(editor().text()), ::testing::StartsWith("__global__ void store"));
  EXPECT_EQ(editor().caret_origin(), 5);
  EXPECT_THAT(find<QLabel>("source_footer")->text().toStdString(), HasSubstr("device code only"));
}

TEST_F(WrittenReports, PagesAndDataHaveNoHostCodeAndNoFolder) {
  for (const auto& [buffer, shown] : {std::pair{"f32:100", "out of bounds"}, {"f32:256", "device comment"}}) {
    open(testing::write_private_project(folder, buffer));
    press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
    answer_dialog(folder.path() / "page.html");
    ASSERT_TRUE(QTest::qWaitFor([&] { return fs::exists(folder.path() / "page.html"); }, kPatience));
    EXPECT_THAT(written("page.html"), AllOf(HasSubstr(shown), is_private()));
    fs::remove(folder.path() / "page.html");
  }
  click_tab("Reuse");
  EXPECT_THAT(window->bench().results.pane().current_figure()->data(),
              AllOf(HasSubstr("k.cu:5"), is_private()));
}

TEST_F(WrittenReports, NeitherSaveNorExportReplacesAnInput) {
  open(launch);
  summary().setFocus();
  answer_dialog(Qt::Key_S, folder.path() / "private/k.cu");
  EXPECT_THAT(error(), HasSubstr("will not write"));
  EXPECT_EQ(written("private/k.cu"), testing::kPrivateSource);

  const fs::path link = folder.path() / "link.csv";
  const fs::path report = folder.write("r.json", R"({"format": 1, "kernels": [{}]})");
  fs::create_symlink(report, link);
  EXPECT_THAT([&] { export_figures({.input = report, .targets = {"traffic=" + link.string()}}); },
              ::testing::ThrowsMessage<InputError>(HasSubstr("over the input")));
}

}  // namespace
}  // namespace warpglass::ui
