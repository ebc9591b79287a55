#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>

#include "core/report/readable.h"
#include "views/figures/parts.h"
#include "views/plot/axes.h"
#include "views/plot/plot.h"
#include "views/qt_text.h"
#include "views/widgets/view.h"

namespace warpglass::views {
namespace {

class FigureView : public View {
 public:
  explicit FigureView(const FigureKind& kind) : kind_(kind), plot_(new Plot) {
    auto* controls = new QHBoxLayout;
    controls->setContentsMargins(16, 8, 16, 0);
    for (const Variant& variant : kind.variants) add_variant(*controls, variant);
    if (kind.follows_line) {
      lines_ = add_box(*controls, "line", "Line");
      lines_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
      controls->setStretchFactor(lines_, 8);
      connect(lines_, &QComboBox::activated, this,
              [this] { on_line_chosen(lines_->currentData().toULongLong()); });
    }
    controls->addStretch(1);
    add_zoom_controls(*controls);

    auto* scroll = new QScrollArea;
    scroll->setFrameShape(QFrame::NoFrame);
    scroll->setBackgroundRole(QPalette::Base);
    scroll->setWidgetResizable(true);
    scroll->setWidget(plot_);
    plot_->on_picked = [this](const Pick& pick) {
      if (pick.line) on_line_chosen(*pick.line);
    };

    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(controls);
    layout->addWidget(scroll);
  }

  void present(const Subject& subject) override {
    const bool is_same_launch =
        subject_ && &subject_->kernel() == &subject.kernel() && subject_->against == subject.against;
    subject_.emplace(subject);
    if (lines_) list_lines(subject);
    if (!is_same_launch || kind_.follows_line) plot_->set_figure(make_figure(kind_, subject, choices_));
  }

  std::optional<Figure> figure() const override {
    if (!subject_) return std::nullopt;
    return plot_->figure();
  }

 private:
  static QComboBox* add_box(QHBoxLayout& controls, const std::string& name, const std::string& label) {
    auto* box = new QComboBox;
    box->setObjectName(qt_text(name));
    auto* caption = new QLabel(qt_text(label));
    caption->setBuddy(box);
    controls.addWidget(caption);
    controls.addSpacing(6);
    controls.addWidget(box);
    controls.addSpacing(18);
    return box;
  }

  void add_variant(QHBoxLayout& controls, const Variant& variant) {
    QComboBox* box = add_box(controls, variant.name, variant.label);
    for (const Variant::Value& value : variant.values) box->addItem(qt_text(value.label));
    connect(box, &QComboBox::currentIndexChanged, this, [this, &variant](int index) {
      choices_[variant.name] = variant.values[index].key;
      if (!subject_) return;
      Figure varied = make_figure(kind_, *subject_, choices_);
      copy_x_zoom(plot_->figure(), varied);
      plot_->set_figure(std::move(varied));
    });
  }

  void add_zoom_controls(QHBoxLayout& controls) {
    auto* hint = new QLabel("Wheel: zoom time · Ctrl+wheel: zoom rows · Drag: pan · Click: source");
    hint->setObjectName("hint");
    hint->setMinimumWidth(1);  // else it would set the window's least width
    auto* whole = new QPushButton("Show all");
    whole->setObjectName("show_all");
    whole->setToolTip("Undo the zoom. A right click on the figure does so too.");
    connect(whole, &QPushButton::clicked, plot_, &Plot::show_all);
    controls.addWidget(hint);
    controls.addSpacing(12);
    controls.addWidget(whole);
    plot_->on_range_changed = [this, hint, whole] {
      hint->setVisible(can_zoom(plot_->figure()));
      whole->setVisible(can_zoom(plot_->figure()));
      whole->setEnabled(is_zoomed(plot_->figure()));
    };
  }

  void list_lines(const Subject& subject) {
    lines_->clear();
    const auto& lines = subject.kernel().lines;
    for (size_t i = 0; i < lines.size(); ++i) {
      if (lines[i].accesses.empty() && subject.selection.line != i) continue;
      lines_->addItem(qt_text(place_label(lines[i])) + "    " + qt_text(report::source_text(lines[i])),
                      qulonglong{i});
      if (subject.selection.line == i) lines_->setCurrentIndex(lines_->count() - 1);
    }
    lines_->setEnabled(lines_->count() > 0);
  }

  const FigureKind& kind_;
  Plot* plot_;
  QComboBox* lines_ = nullptr;
  Choices choices_;
  std::optional<Subject> subject_;
};

}  // namespace

View* new_figure_view(const FigureKind& kind) { return new FigureView(kind); }

}  // namespace warpglass::views
