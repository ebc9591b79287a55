#include "views/widgets/selection_bar.h"

#include <fmt/core.h>

#include <QBoxLayout>
#include <QComboBox>
#include <QKeyEvent>
#include <QLabel>
#include <QPainter>
#include <QStringListModel>
#include <QToolButton>

#include "core/report/document/call_text.h"
#include "core/report/document/lock_text.h"
#include "core/report/document/readable.h"
#include "views/figures/arrays/cursor.h"
#include "views/figures/pages/program.h"
#include "views/figures/parts.h"
#include "views/plot/qt_text.h"
#include "views/plot/theme.h"
#include "views/selection/relations.h"
#include "views/widgets/report_pane.h"

namespace warpglass::views {
namespace {

/// One part of a selection.
struct Facet {
  const char* name;
  const char* effect;
  std::string (*label)(const report::Kernel&, const Selection&);  ///< Empty if it is not chosen.
  void (*drop)(Selection&);
};

constexpr std::array<Facet, 9> kFacets = {{
    {"line",
     "Reuse and Coalescing show this line, Counters and Sets show its share, and the other views highlight "
     "it.",
     [](const report::Kernel& kernel, const Selection& all) {
       const std::string line = all.line ? location_label(kernel.lines[*all.line]) : "";
       const std::string call = all.call ? report::frame_text(*all.call) : line;
       return call == line || line.empty() ? call : call + " → " + line;
     },
     [](Selection& all) {
       all.line.reset();
       all.call.reset();
     }},
    {"buffer",
     "The lines that access this buffer are highlighted. Unless a line is also selected, Reuse shows this "
     "buffer, and Counters and Sets show its share.",
     [](const report::Kernel& kernel, const Selection& all) {
       return all.buffer ? "Buffer " + kernel.buffers[*all.buffer].name : "";
     },
     [](Selection& all) { all.buffer.reset(); }},
    {"sets", "The lines and buffers that use these sets most are highlighted in every view.",
     [](const report::Kernel& kernel, const Selection& all) {
       return all.sets ? sets_label(kernel, *all.sets) : "";
     },
     [](Selection& all) { all.sets.reset(); }},
    {"bin", "The lines and buffers with accesses at this reuse distance are highlighted in every view.",
     [](const report::Kernel& kernel, const Selection& all) {
       return all.bin ? bin_label(kernel, *all.bin) : "";
     },
     [](Selection& all) { all.bin.reset(); }},
    {"lock",
     "The lines that acquire this lock are highlighted, and a timeline of warps or threads shows only this "
     "lock.",
     [](const report::Kernel& kernel, const Selection& all) {
       return all.lock ? "Lock " + report::lock_name((*kernel.locks)[*all.lock]) : "";
     },
     [](Selection& all) { all.lock.reset(); }},
    {"block", "Arrays lights up this block's elements, and the time cursor follows its requests.",
     [](const report::Kernel& kernel, const Selection& all) {
       return all.block ? block_label(kernel, *all.block) : "";
     },
     [](Selection& all) { all.block.reset(), all.warp.reset(), all.cursor.reset(); }},
    {"warp", "Arrays marks this warp's elements, and the time cursor follows only its requests.",
     [](const report::Kernel& /*kernel*/, const Selection& all) {
       return all.warp ? fmt::format("Warp {}", *all.warp) : "";
     },
     [](Selection& all) { all.warp.reset(); }},
    {"cursor", "Arrays shows this request's lanes, and what the caches hold at that moment.",
     [](const report::Kernel& /*kernel*/, const Selection& all) {
       return all.cursor ? "Request " + report::with_commas(all.cursor->step + 1) : "";
     },
     [](Selection& all) { all.cursor.reset(); }},
    {"time",
     "The views count only this time range. Without the launch's source, only those with a time axis do.",
     [](const report::Kernel& kernel, const Selection& all) {
       return all.time ? time_label(kernel, *all.time) : "";
     },
     [](Selection& all) { all.time.reset(); }},
}};

/// A rounded label with a close cross. It elides its text when space is short.
class Chip : public QAbstractButton {
 public:
  Chip() {
    setAttribute(Qt::WA_Hover);
    setCursor(Qt::PointingHandCursor);
    setFocusPolicy(Qt::TabFocus);
    setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
    hide();
  }

  void set_label(const QString& label) {
    label_ = label;  // not the button's text, in which an ampersand would make a shortcut
    setAccessibleName("Remove " + label);
    setVisible(!label.isEmpty());
    updateGeometry();
    update();
  }

  QSize sizeHint() const override {
    return {std::min(260, fontMetrics().horizontalAdvance(label_) + 2) + kLeft + kCross,
            fontMetrics().height() + 8};
  }
  QSize minimumSizeHint() const override { return {std::min(60, sizeHint().width()), sizeHint().height()}; }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const bool is_live = underMouse() || hasFocus();
    painter.setPen(on_screen(blend(colour::kPaper, colour::kBlue, is_live ? 1 : 0.45)));
    painter.setBrush(on_screen(blend(colour::kPaper, colour::kBlue, is_live ? 0.22 : 0.12)));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), height() / 2.0, height() / 2.0);
    painter.setPen(on_screen(colour::kInk));
    const QRect words = rect().adjusted(kLeft, 0, -kCross, 0);
    painter.drawText(words, Qt::AlignVCenter | Qt::TextSingleLine,
                     fontMetrics().elidedText(label_, Qt::ElideMiddle, words.width()));
    painter.drawText(QRect(words.right(), 0, kCross - 4, height()), Qt::AlignCenter, "×");
  }

  void keyPressEvent(QKeyEvent* event) override {
    if (event->key() == Qt::Key_Delete || event->key() == Qt::Key_Backspace || event->key() == Qt::Key_Return)
      return click();
    QAbstractButton::keyPressEvent(event);
  }

 private:
  static constexpr int kLeft = 10;
  static constexpr int kCross = 22;

  QString label_;
};

class SelectionBar : public QFrame {
 public:
  explicit SelectionBar(ReportPane& pane) : pane_(pane), row_(new QHBoxLayout(this)) {
    setObjectName("selection_bar");
    row_->setContentsMargins(6, 3, 8, 3);
    row_->setSpacing(4);
    back_ = add_arrow(-1, "back", "Back to the previous selection and view (Alt+Left)");
    forward_ = add_arrow(1, "forward", "Forward (Alt+Right)");

    launches_->setObjectName("shown_launch");
    launches_->setAccessibleName("Launch");
    launches_->setToolTip("The launch that the views show (Alt+PgUp, Alt+PgDown)");
    launches_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);  // it measures no label
    launches_->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
    launches_->setMinimumWidth(120);
    connect(launches_, &QComboBox::activated, this, [this](int index) { pane_.select_launch(index); });
    row_->addWidget(launches_);
    row_->addSpacing(4);

    for (const Facet& facet : kFacets) {
      auto* chip = new Chip;
      chip->setObjectName(QString("chip_") + facet.name);
      connect(chip, &QAbstractButton::clicked, this, [this, &facet] {
        Selection rest = pane_.selection();
        facet.drop(rest);
        pane_.current_view().setFocus();  // otherwise it would go to whatever follows the chip
        pane_.select(rest);
      });
      chips_.push_back(chip);
      row_->addWidget(chip);
    }
    hint_->setObjectName("hint");
    hint_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    row_->addWidget(hint_, 1);
    pane.watch_selection([this] { show_selection(); });
    pane.watch_navigation([this] {
      back_->setEnabled(pane_.can_go(-1));
      forward_->setEnabled(pane_.can_go(1));
    });
  }

 private:
  QToolButton* add_arrow(int direction, const char* name, const QString& tip) {
    auto* button = new QToolButton;
    button->setObjectName(name);
    button->setAccessibleName(name);
    button->setArrowType(direction < 0 ? Qt::LeftArrow : Qt::RightArrow);
    button->setAutoRaise(true);
    button->setToolTip(tip);
    connect(button, &QToolButton::clicked, this, [this, direction] { pane_.go(direction); });
    row_->addWidget(button);
    return button;
  }

  void show_selection() {
    const std::optional<Subject> subject = pane_.subject();
    if (!subject) return;
    list_launches(*subject);
    for (size_t i = 0; i < kFacets.size(); ++i) {
      const std::string label = kFacets[i].label(subject->kernel(), subject->selection);
      chips_[i]->set_label(qt_text(label));
      chips_[i]->setToolTip(
          plain_tooltip(fmt::format("{}\n{}\nClick to remove it.", label, kFacets[i].effect)));
    }
    const bool offers = subject->selection.is_whole_launch() && !subject->kernel().lines.empty();
    hint_->setText(offers ? "Click a line, element, set, bar or lock to highlight it in every view" : "");
  }

  void list_launches(const Subject& subject) {
    constexpr int kMaxLetters = 44;
    if (std::exchange(listed_, pane_.shown()).lock() != pane_.shown()) {
      QStringList labels;
      int letters = 0;
      for (size_t i = 0; i < subject.report.kernels.size(); ++i) {
        const report::Status status = subject.report.kernels[i].status;
        labels.push_back(qt_text(launch_label(subject.report, i) +
                                 (status == report::Status::completed ? "" : fmt::format(" ({})", status))));
        letters = std::max(letters, static_cast<int>(labels.back().size()));
      }
      if (labels != labels_) {  // otherwise a running program's updates would close the list
        labels_ = labels;
        launches_->setModel(new QStringListModel(labels, launches_));
        launches_->setMinimumContentsLength(std::min(letters, kMaxLetters) * 4 /
                                            5);  // Qt counts in wide letters
      }
    }
    launches_->setCurrentIndex(static_cast<int>(subject.selection.kernel));
    launches_->setVisible(labels_.size() > 1);
  }

  ReportPane& pane_;
  QHBoxLayout* row_;
  QToolButton* back_ = nullptr;
  QToolButton* forward_ = nullptr;
  QComboBox* launches_ = new QComboBox;
  std::weak_ptr<const report::Report> listed_;
  QStringList labels_;
  std::vector<Chip*> chips_;
  QLabel* hint_ = new QLabel;
};

}  // namespace

QWidget* new_selection_bar(ReportPane& pane) { return new SelectionBar(pane); }

}  // namespace warpglass::views
