#include <QDockWidget>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QTextBlock>
#include <QTextBrowser>
#include <set>

#include "app/ui/launch_form/launch_form.h"
#include "app/ui/shell/examples.h"
#include "core/base/files.h"
#include "core/measure/client/measure.h"
#include "core/report/json.h"
#include "tests/app/ui/window_fixture.h"
#include "tests/core/report/sample_report.h"
#include "views/plot/theme.h"

namespace warpglass::ui {
namespace {

constexpr auto kCommentedLaunch =
    "# my notes\nsource = 'k.ptx'\n[[launch]]\nkernel = 'gather'\ngrid = [2]\nblock = [32]\nargs = "
    "['auto']\n";

class Habits : public Window {
 protected:
  static std::string text_in(const fs::path& path) { return read_file(path, 1 << 24); }

  /// Goes through the menus, by the entries' texts without their mnemonics.
  void choose(const QStringList& path) {
    QWidget* holder = window->menuBar();
    for (const QString& text : path) {
      const QList<QAction*> actions = holder->actions();
      const auto found = std::ranges::find_if(
          actions, [&](const QAction* action) { return action->text().remove('&').contains(text); });
      ASSERT_NE(found, actions.end()) << text.toStdString();
      QMenu* below = (*found)->menu();
      if (auto* menu = qobject_cast<QMenu*>(holder)) {
        menu->setActiveAction(*found);  // a menu ignores clicks until the pointer has moved
        if (!below) QTest::keyClick(menu, Qt::Key_Return);
      } else {
        QTest::mouseClick(holder, Qt::LeftButton, {}, window->menuBar()->actionGeometry(*found).center());
      }
      holder = below;
    }
    wait();
  }

  void drop(QWidget* target, const std::vector<fs::path>& paths) {
    QList<QUrl> urls;
    urls.reserve(std::ssize(paths));
    for (const fs::path& path : paths) urls << QUrl::fromLocalFile(path.c_str());
    QMimeData data;
    data.setUrls(urls);
    QDragEnterEvent enter({5, 5}, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, Qt::ShiftModifier);
    QDropEvent release({5, 5}, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, Qt::ShiftModifier);
    QApplication::sendEvent(target, &enter);
    QApplication::sendEvent(target, &release);
    EXPECT_EQ(release.dropAction(), Qt::CopyAction);
    QApplication::processEvents();
    wait();
  }

  /// Waits for a message with these words directly below the field.
  bool is_marked(const char* name, const QString& words) const {
    return QTest::qWaitFor(
        [&] {
          const auto* field = find<QWidget>(name);
          return std::ranges::any_of(field->parentWidget()->findChildren<QLabel*>("problem"),
                                     [&](QLabel* label) {
                                       const int gap = label->y() - field->geometry().bottom();
                                       return label->isVisible() && label->text().contains(words) &&
                                              gap > 0 && gap < field->height();
                                     });
        },
        kPatience);
  }

  bool is_in_front(const char* dock) const {
    QApplication::processEvents();
    return !find<QDockWidget>(dock)->visibleRegion().isEmpty();
  }
};

TEST_F(Habits, EveryExampleIsOfferedAndOpensAsTheUsersOwnCopy) {
  for (const fs::path& file : fs::directory_iterator(kExamples)) {
    if (file.extension() != ".toml") continue;
    const auto* card = find<QPushButton>(("example_" + file.stem().string()).c_str());
    ASSERT_NE(card, nullptr) << file;
    EXPECT_EQ(card->visibleRegion().boundingRect(), card->rect()) << file;
  }
  EXPECT_FALSE(is_in_front("form_dock") || is_in_front("source_dock"));
  click("example_maps");
  wait();
  ASSERT_GT(loads(), 0) << error();
  const fs::path copy = window->bench().path;
  ASSERT_THAT(copy.string(), ::testing::StartsWith((folder.path() / "data").string()));

  const fs::path other = copy.parent_path() / "bank.cu";
  write_file(other, "// mine");
  EXPECT_EQ(copy_example("maps"), copy);
  EXPECT_EQ(text_in(other), "// mine");
  restore_examples();
  EXPECT_EQ(text_in(other), text_in(fs::path(kExamples) / "bank.cu"));
  EXPECT_EQ(text_in(other.string() + ".bak"), "// mine");
}

TEST_F(Habits, RecentFilesAreInTheMenuAndOnTheNextWelcomePage) {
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

TEST_F(Habits, DroppedFilesOpenWhereverTheyLand) {
  drop(window.get(), {ptx});
  drop(find<QLineEdit>("argument0"), {folder.path() / "x.npy"});
  EXPECT_TRUE(is_marked("argument0", "x.npy"));
  drop(find<QLineEdit>("grid"), {folder.write("other.json", report::to_json(report::sample_report()))});
  EXPECT_EQ(window->bench().path.filename(), "other.json");
  drop(window.get(), {folder.write("k.toml", kCommentedLaunch), folder.path() / "other.json"});
  EXPECT_EQ(loads(), 2) << error();
  EXPECT_NE(window->bench().results.other_report(), nullptr);
}

TEST_F(Habits, EachMistakeAppearsBelowItsFieldAndGoesWhenMended) {
  open(ptx);
  QTest::keyClick(find<QComboBox>("kernel"), Qt::Key_Down);
  const std::vector<std::array<const char*, 4>> cases = {
      {"grid", "1,70000", "65535", "1"},     {"block", "64,64", "4096 threads", "32"},
      {"shared", "900000", "at most", "0"},  {"argument0", "2.5", "2.5", "1"},
      {"argument1", "x", "number", "1"},     {"settings", "l1.wayz=8", "l1.wayz", " "},
      {"flags", "-run", "not allowed", " "}, {"seeds", "0", "Seed count", "1"}};
  for (const auto& [field, wrong, words, right] : cases) retype(find<QLineEdit>(field), wrong);
  for (const auto& [field, wrong, words, right] : cases) EXPECT_TRUE(is_marked(field, words)) << field;
  EXPECT_EQ(find<QDockWidget>("form_dock")->windowTitle(), "Launch (8 errors)");
  for (const auto& [field, wrong, words, right] : cases) retype(find<QLineEdit>(field), right);
  EXPECT_TRUE(
      QTest::qWaitFor([&] { return find<QDockWidget>("form_dock")->windowTitle() == "Launch"; }, kPatience));
  click("predict");
  wait();
  EXPECT_EQ(error(), "");
}

TEST_F(Habits, TheFormSavedElsewherePredictsTheSame) {
  open(ptx);
  QTest::keyClicks(find<QComboBox>("device"), "t4");
  predict_with("grid", "3");
  fs::create_directory(folder.path() / "runs");
  answer_dialog(Qt::Key_L, folder.path() / "runs/three");
  const fs::path saved = folder.path() / "runs/three.toml";
  EXPECT_THAT(text_in(saved), ::testing::StartsWith("source = \"../k.ptx\"\n"));
  EXPECT_EQ(window->bench().path, saved);
  EXPECT_TRUE(window->close());
  start_window();
  open(saved);
  ASSERT_EQ(loads(), 3 * 8) << error();
  EXPECT_EQ(window->shown_report()->device.name, "t4");
}

TEST_F(Habits, UnsavedEditsAreAskedAboutAndCommentsAreNeverLost) {
  const fs::path launch = folder.write("k.toml", kCommentedLaunch);
  open(launch);
  retype(find<QLineEdit>("grid"), "5");
  answer_next(QMessageBox::Cancel);
  EXPECT_FALSE(window->close());
  retype(find<QLineEdit>("grid"), "five");
  answer_next(QMessageBox::Save);
  open(ptx);
  EXPECT_THAT(error(), ::testing::HasSubstr("five"));
  EXPECT_EQ(text_in(launch), kCommentedLaunch);

  for (const char* grid : {"5", "6"}) {
    retype(find<QLineEdit>("grid"), grid);
    answer_next(QMessageBox::Save);
    open(launch);
  }
  EXPECT_EQ(loads(), 6) << error();
  EXPECT_EQ(text_in(folder.path() / "k.toml.bak"), kCommentedLaunch);
  EXPECT_FALSE(fs::exists(folder.path() / "k.toml.2.bak"));
  retype(find<QLineEdit>("grid"), "7");
  answer_next(QMessageBox::Discard);
  open(launch);
  EXPECT_EQ(loads(), 6);
}

TEST_F(Habits, PanesFollowTheWorkAndRememberTheirLayout) {
  open(ptx);
  EXPECT_TRUE(is_in_front("form_dock") && !is_in_front("source_dock"));
  predict_with("grid", "1");
  EXPECT_TRUE(is_in_front("source_dock") && !is_in_front("form_dock"));
  EXPECT_NEAR(find<QDockWidget>("source_dock")->width(), 460, 5);
  press(Qt::Key_1, Qt::AltModifier);
  predict_with("grid", "2");
  EXPECT_TRUE(is_in_front("form_dock"));

  choose({"View", "Panes", "Side by side"});
  EXPECT_TRUE(is_in_front("form_dock") && is_in_front("source_dock"));
  choose({"View", "Panes", "Source"});
  open(folder.write("r.json", report::to_json(report::sample_report())));
  EXPECT_FALSE(is_in_front("form_dock"));
  window->close();
  start_window();
  open(ptx);
  EXPECT_TRUE(is_in_front("form_dock") && find<QDockWidget>("source_dock")->isHidden());
  window->resize(1920, 1080);
  choose({"View", "Reset layout"});
  EXPECT_TRUE(is_in_front("form_dock") && is_in_front("source_dock"));
}

TEST_F(Habits, TheSourceKeepsItsWidthWhenAReportIsTheFirstFile) {
  open(ptx);
  predict_with("grid", "1");
  const fs::path saved = folder.write("r.json", report::to_json(*window->shown_report()));
  window->close();
  start_window();
  open(saved);
  EXPECT_TRUE(QTest::qWaitFor([&] { return std::abs(find<QDockWidget>("source_dock")->width() - 460) < 5; }));
}

TEST_F(Habits, TheThemeChangesAtOnceAndIsRemembered) {
  const auto is_dark = [&] { return window->grab().toImage().pixelColor(1275, 300).lightness() < 128; };
  EXPECT_FALSE(is_dark());
  choose({"View", "Theme", "Dark"});
  EXPECT_TRUE(is_dark());
  QApplication::setPalette(QPalette());
  start_window();
  EXPECT_EQ(views::screen_theme(), views::Theme::dark);
  choose({"View", "Theme", "System"});
  EXPECT_EQ(views::screen_theme(), views::Theme::light);
}

TEST_F(Habits, NoTwoEntriesShareAShortcutOrAMnemonic) {
  const auto mnemonic = [](const QString& text) {
    return QKeySequence::mnemonic(text).toString().toStdString();
  };
  std::set<std::string> keys;
  const auto claim = [](std::set<std::string>& taken, const std::string& key, const QString& text) {
    EXPECT_TRUE(key.empty() || taken.insert(key).second) << key << " of " << text.toStdString();
  };
  for (const QAction* title : window->menuBar()->actions())
    claim(keys, mnemonic(title->text()), title->text());
  for (const QLabel* label : window->bench().form.findChildren<QLabel*>())
    claim(keys, mnemonic(label->text()), label->text());
  for (const QMenu* menu : window->menuBar()->findChildren<QMenu*>()) {
    std::set<std::string> letters;
    for (const QAction* action : menu->actions()) {
      claim(letters, mnemonic(action->text()), action->text());
      claim(keys, action->shortcut().toString().toStdString(), action->text());
    }
  }
  EXPECT_TRUE(keys.contains("F5") && keys.contains("Alt+G"));
}

TEST_F(Habits, EachDialogFitsASmallScreen) {
  open(ptx);
  predict_with("grid", "1");
  for (const char* keys : {"F1", "Ctrl+?", "F6", "F7", "F8", "Ctrl+R", "Ctrl+D"}) {
    const QKeyCombination key = QKeySequence(keys)[0];
    press(key.key(), key.keyboardModifiers());
    const QList<QDialog*> dialogs = window->findChildren<QDialog*>();
    const auto shown = std::ranges::find_if(dialogs, &QDialog::isVisible);
    ASSERT_NE(shown, dialogs.end()) << keys;
    EXPECT_LE((*shown)->width(), 1200) << keys;
    EXPECT_LE((*shown)->height(), 650) << keys;
    (*shown)->close();
  }
}

TEST_F(Habits, TheManualIsSearchedAndItsLinksAreFollowed) {
  press(Qt::Key_F1);
  auto* text = find<QDialog>("manual")->findChild<QTextBrowser*>();
  EXPECT_TRUE(text->toPlainText().startsWith("The window"));
  Q_EMIT text->anchorClicked(QUrl("launch-files.md#limits"));
  EXPECT_EQ(text->textCursor().block().text(), "Limits");
  QTest::keyClicks(find<QLineEdit>("manual_search"), "lgpl-2.1");
  QTest::keyClick(find<QLineEdit>("manual_search"), Qt::Key_Return);
  EXPECT_EQ(text->textCursor().selectedText(), "LGPL-2.1");
}

TEST_F(Habits, TheDeviceEditorReadsTheGpuOrSaysWhyNot) {
  open(ptx);
  press(Qt::Key_D, Qt::ControlModifier);
  retype(find<QLineEdit>("sm_count"), "3");
  click("read_gpu");
  wait();
  const bool has_gpu = !measure::local_obstacle();
  EXPECT_EQ(find<QLineEdit>("sm_count")->text() != "3", has_gpu);
  EXPECT_NE(std::ranges::any_of(
                window->findChildren<QLabel*>("problem"),
                [](const QLabel* label) { return label->isVisible() && label->text().contains("GPU"); }),
            has_gpu);
}

TEST_F(Habits, ADamagedReportIsRefusedAndTheLastOneStays) {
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
