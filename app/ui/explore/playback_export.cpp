#include <QMainWindow>
#include <QProgressDialog>
#include <QTimer>

#include "app/ui/explore/playback.h"
#include "app/ui/shell/chrome.h"
#include "app/ui/shell/features.h"
#include "app/ui/shell/file_dialog.h"
#include "core/base/errors.h"
#include "views/plot/page.h"
#include "views/plot/theme.h"
#include "views/widgets/cursor_bar.h"
#include "views/widgets/report_pane.h"

namespace warpglass::ui {
namespace {

views::CursorBar* visible_cursor_bar(const Workbench& bench) {
  auto* bar = dynamic_cast<views::CursorBar*>(bench.results.pane().findChild<QWidget*>("cursor_bar"));
  return bar != nullptr && bar->isVisible() ? bar : nullptr;
}

/// Steps the window's own cursor, so that the frames have its arrays and zoom. It deletes itself.
class Recording : public QProgressDialog {
 public:
  Recording(Workbench& bench, std::filesystem::path path)
      : QProgressDialog({}, "Stop", 0, 0, &bench.window),
        bench_(bench),
        path_(std::move(path)),
        report_(bench.results.pane().shown()) {
    setObjectName("recording");
    setWindowTitle("Export playback");
    setWindowModality(Qt::WindowModal);
    connect(this, &QProgressDialog::canceled, this, &Recording::stop);
    connect(&timer_, &QTimer::timeout, this, [this] { bench_.attempt([this] { advance(); }); });
    timer_.start(5);
    show();
  }

 private:
  void advance() {
    views::ReportPane& pane = bench_.results.pane();
    views::CursorBar* bar = visible_cursor_bar(bench_);
    if (bar == nullptr || pane.shown() != report_ || !bench_.results.banner().isHidden()) return stop();
    if (bench_.jobs.is_writing() || bench_.jobs.is_busy(JobSlot::replay)) return;
    if (!pane.selection().cursor || std::exchange(is_written_, false)) {
      if (frames_ == kMaxFrames || !bar->step(1)) stop();
      return;
    }
    const std::optional<views::Figure> figure = bar->figure();
    if (!figure) return stop();
    const views::Page page = views::lay_out_page(*figure, {.theme = views::screen_theme()});
    bench_.write(frame_path(path_, frames_++), [page, report = report_, detail = pane.detail()] {
      return views::encode_page(page, views::ImageFormat::png);
    });
    is_written_ = true;
    setLabelText(QString("Frame %1").arg(frames_));
  }

  void stop() {
    timer_.stop();
    hide();
    deleteLater();
  }

  Workbench& bench_;
  std::filesystem::path path_;
  SharedReport report_;
  uint32_t frames_ = 0;
  bool is_written_ = false;
  QTimer timer_;
};

/// The file dialog asks only about the name that was typed, and not about the numbered ones.
void check_unused(const std::filesystem::path& path) {
  for (uint32_t frame = 0; frame < kMaxFrames; ++frame) {
    std::error_code ignored;
    if (std::filesystem::exists(frame_path(path, frame), ignored))
      throw InputError(frame_path(path, frame).string() +
                       " exists already; choose another name for the frames");
  }
}

}  // namespace

void add_playback_export(Workbench& bench, QMenu& menu) {
  const auto record = [&bench](std::filesystem::path path) {
    bench.attempt([&] {
      check_unused(path.replace_extension(".png"));
      bench.results.banner().hide();
      new Recording(bench, path);
    });
  };
  bench.add_action(
      menu, "Export pla&yback…", {},
      [&bench, record] {
        ask_to_write(bench.window, "Export playback as numbered pictures",
                     bench.path.parent_path() / "frame.png", {"PNG (*.png)"}, record);
      },
      [&bench] { return visible_cursor_bar(bench) != nullptr; });
}

}  // namespace warpglass::ui
