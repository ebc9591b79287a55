#include "app/ui/export/export_dialog.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QSettings>
#include <QSpinBox>
#include <QTabWidget>
#include <algorithm>

#include "core/base/errors.h"
#include "views/plot/qt_text.h"

namespace warpglass::ui {
namespace {

template <typename Control>
Control* new_export_control(const char* name, const QString& tooltip = {}) {
  auto* control = new Control;
  control->setObjectName(QString("export_") + name);
  control->setToolTip(tooltip);
  return control;
}

QComboBox* new_export_choice(const char* name,
                             std::initializer_list<std::pair<const char*, const char*>> items) {
  auto* box = new_export_control<QComboBox>(name);
  for (const auto& [key, label] : items) box->addItem(label, key);
  return box;
}

QDoubleSpinBox* new_export_length(const char* name, const QString& tooltip, const char* unit,
                                  views::Range range, double step) {
  auto* box = new_export_control<QDoubleSpinBox>(name, tooltip);
  box->setSuffix(unit);
  box->setDecimals(1);
  box->setRange(range.from, range.to);
  box->setSingleStep(step);
  return box;
}

void set_quietly(QDoubleSpinBox* box, double value) {
  const QSignalBlocker quiet(box);
  box->setValue(value);
}

}  // namespace

views::PageStyle screen_style(QSize size, double font_points) {
  const double pixel = views::pixel_millimetres(font_points);
  return {.width = size.width() * pixel, .height = size.height() * pixel, .font_points = font_points};
}

ExportDialog::ExportDialog(QWidget& parent, ShownFigure shown)
    : QDialog(&parent),
      shown_(std::move(shown)),
      format_(
          new_export_choice("format", {{"pdf", "PDF (vector)"}, {"svg", "SVG (vector)"}, {"png", "PNG"}})),
      size_(new_export_choice("size", {{"column", "One column"},
                                       {"two-columns", "Two columns"},
                                       {"screen", "As on screen"},
                                       {"custom", "Custom"}})),
      width_(new_export_length("width", "The width on paper", " mm", {10, 2000}, 5)),
      height_(new_export_length("height", "The height on paper", " mm", {10, 5000}, 5)),
      fits_height_(new_export_control<QCheckBox>("fits_height", "Fit the height to the figure")),
      font_(new_export_length("font", "The size of tick labels on paper. All other text is in proportion.",
                              " pt", {views::kMinFontPoints, views::kMaxFontPoints}, 0.5)),
      dpi_(new_export_control<QSpinBox>("dpi", "Dots per inch, for PNG and the clipboard")),
      theme_(new_export_choice("theme", {{"light", "Light"}, {"dark", "Dark"}})),
      has_notes_(new_export_control<QCheckBox>("notes", "The caption and warnings are always included")),
      facts_(new QLabel),
      problem_(new QLabel),
      stage_(new QScrollArea),
      preview_(new_export_control<QLabel>("preview")),
      copy_(new_export_control<QPushButton>("copy", "Copy the figure as PNG, SVG and PDF")),
      save_(new_export_control<QPushButton>("save")),
      previewer_([this](const std::string& message) { problem_->setText(views::qt_text(message)); }) {
  setWindowTitle("Export figure");
  setAttribute(Qt::WA_DeleteOnClose);
  preview_->setAlignment(Qt::AlignCenter);
  preview_->setMargin(10);
  stage_->setWidget(preview_);
  stage_->setWidgetResizable(true);
  stage_->setBackgroundRole(QPalette::Mid);
  stage_->setFocusPolicy(Qt::NoFocus);
  auto* layout = new QGridLayout(this);
  layout->setSpacing(12);
  layout->addWidget(stage_, 0, 0);
  layout->addWidget(new_pages(), 0, 1);
  layout->addLayout(new_buttons(), 1, 0, 1, 2);
  layout->setColumnStretch(0, 1);
  resize(1000, 620);
  recall();

  connect(size_, &QComboBox::currentIndexChanged, this, [this] { follow_size(); });
  connect(width_, &QDoubleSpinBox::valueChanged, this, [this] {
    const QSignalBlocker quiet(size_);
    size_->setCurrentIndex(size_->findData("custom"));
    lay_out();
  });
  connect(height_, &QDoubleSpinBox::valueChanged, this, [this] {
    const QSignalBlocker quiet(fits_height_);
    fits_height_->setChecked(false);
    if (size_->currentData() == "screen") return size_->setCurrentIndex(size_->findData("custom"));
    lay_out();
  });
  connect(font_, &QDoubleSpinBox::valueChanged, this, [this] { lay_out(); });
  connect(dpi_, &QSpinBox::valueChanged, this, [this] { lay_out(); });
  for (QComboBox* box : {format_, theme_})
    connect(box, &QComboBox::currentIndexChanged, this, [this] { lay_out(); });
  for (QCheckBox* box : {fits_height_, has_notes_})
    connect(box, &QCheckBox::toggled, this, [this] { lay_out(); });
  connect(&poller_, &QTimer::timeout, this, [this] {
    previewer_.poll();
    if (previewer_.is_idle()) poller_.stop();
  });
  lay_out();
  size_->setFocus();
}

QWidget* ExportDialog::new_pages() {
  auto* style = new QWidget;
  style->setLayout(new_form());
  auto* tabs = new_export_control<QTabWidget>("pages");
  tabs->setDocumentMode(true);
  tabs->addTab(style, "Page");
  editor_ = new FigureEditor(*tabs, shown_.figure, shown_.kept);
  editor_->on_change = [this] { lay_out(); };
  auto* column = new QWidget;
  column->setFixedWidth(320);
  auto* layout = new QVBoxLayout(column);
  layout->setContentsMargins({});
  layout->addWidget(tabs, 1);
  for (QLabel* label : {facts_, problem_}) {
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    layout->addWidget(label);
  }
  return column;
}

QLayout* ExportDialog::new_form() {
  dpi_->setRange(views::kMinDpi, views::kMaxDpi);
  dpi_->setSingleStep(100);
  dpi_->setSuffix(" dpi");
  fits_height_->setText("A&uto");
  has_notes_->setText("Title and &notes");
  facts_->setObjectName("hint");
  problem_->setObjectName("problem");
  auto* heights = new QHBoxLayout;
  heights->addWidget(height_, 1);
  heights->addWidget(fits_height_);
  auto* height_label = new QLabel("&Height");
  height_label->setBuddy(height_);
  auto* form = new QFormLayout;
  form->setVerticalSpacing(8);
  form->addRow("Si&ze", size_);
  form->addRow("&Width", width_);
  form->addRow(height_label, heights);
  form->addRow("F&ont size", font_);
  form->addRow("&Theme", theme_);
  form->addRow("", has_notes_);
  form->addRow("&Format", format_);
  form->addRow("&Resolution", dpi_);
  return form;
}

QLayout* ExportDialog::new_buttons() {
  auto* numbers = new_export_control<QPushButton>("data", "The exact numbers behind the figure");
  auto* cancel = new QPushButton("Cancel");
  numbers->setText("Save &data as CSV…");
  numbers->setEnabled(shown_.figure.data != nullptr);
  copy_->setText("&Copy");
  save_->setText("&Save…");
  save_->setProperty("primary", true);
  connect(numbers, &QPushButton::clicked, this, [this] { on_save_data(); });
  connect(copy_, &QPushButton::clicked, this, [this] { on_copy(); });
  connect(save_, &QPushButton::clicked, this, [this] { on_save(); });
  connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
  auto* buttons = new QHBoxLayout;
  buttons->addWidget(numbers);
  buttons->addStretch(1);
  for (QPushButton* button : {cancel, copy_, save_}) buttons->addWidget(button);
  for (QPushButton* button : {numbers, cancel, copy_}) button->setAutoDefault(false);
  save_->setDefault(true);
  return buttons;
}

void ExportDialog::recall() {
  const views::PageStyle usual = views::printed_style(views::kTwoColumnsMillimetres);
  QSettings settings;
  settings.beginGroup("export");
  const auto choose = [&](QComboBox* box, const char* key, const char* otherwise) {
    const int index = box->findData(settings.value(key));
    box->setCurrentIndex(index >= 0 ? index : box->findData(otherwise));
  };
  const auto number = [&](const char* key, double otherwise) {
    const double value = settings.value(key).toDouble();
    return value > 0 && value < 1e6 ? value : otherwise;
  };
  choose(format_, "format", "pdf");
  choose(size_, "size", "two-columns");
  choose(theme_, "theme", "light");
  width_->setValue(number("width", usual.width));
  height_->setValue(number("height", 100));
  fits_height_->setChecked(number("height", 0) == 0);
  font_->setValue(number("font_size", usual.font_points));
  dpi_->setValue(static_cast<int>(number("dpi", usual.dpi)));
  has_notes_->setChecked(settings.value("notes", true).toBool());
}

void ExportDialog::done(int result) {
  if (result == Accepted) {
    QSettings settings;
    settings.beginGroup("export");
    settings.setValue("format", format_->currentData());
    settings.setValue("size", size_->currentData());
    settings.setValue("theme", theme_->currentData());
    settings.setValue("width", width_->value());
    // A height chosen for a column suits only one figure, but a custom size is reused for slides or posters.
    settings.setValue("height",
                      size_->currentData() == "custom" && !fits_height_->isChecked() ? height_->value() : 0);
    settings.setValue("font_size", font_->value());
    settings.setValue("dpi", dpi_->value());
    settings.setValue("notes", has_notes_->isChecked());
  }
  QDialog::done(result);
}

QString ExportDialog::extension() const { return format_->currentData().toString(); }

void ExportDialog::follow_size() {
  const QSignalBlocker quiet(fits_height_);
  if (size_->currentData() != "custom") fits_height_->setChecked(true);
  lay_out();
}

views::PageStyle ExportDialog::chosen_style() const {
  views::PageStyle style{.width = width_->value(), .font_points = font_->value()};
  if (!fits_height_->isChecked()) style.height = height_->value();
  if (size_->currentData() == "column") style.width = views::kColumnMillimetres;
  if (size_->currentData() == "two-columns") style.width = views::kTwoColumnsMillimetres;
  if (size_->currentData() == "screen") style = screen_style(shown_.size, font_->value());
  style.dpi = dpi_->value();
  style.theme = theme_->currentData() == "dark" ? views::Theme::dark : views::Theme::light;
  style.is_bare = !has_notes_->isChecked();
  return style;
}

void ExportDialog::lay_out() {
  const views::PageStyle style = chosen_style();
  if (size_->currentData() != "custom") set_quietly(width_, style.width);
  fits_height_->setEnabled(size_->currentData() != "screen");
  page_.reset();
  facts_->clear();
  problem_->clear();
  try {
    views::Page page = views::lay_out_page(editor_->edited(), style);
    if (extension() == "png") views::check_dots(page.dots());
    if (fits_height_->isChecked()) set_quietly(height_, page.millimetres.height());
    facts_->setText(QString("%1 by %2 mm on paper.\nAs a PNG, %3 by %4 pixels.")
                        .arg(qRound(page.millimetres.width()))
                        .arg(qRound(page.millimetres.height()))
                        .arg(page.dots().width())
                        .arg(page.dots().height()));
    page_ = std::move(page);
  } catch (const InputError& error) {
    problem_->setText(views::qt_text(error.what()) + ".");
  }
  for (QWidget* widget : std::array<QWidget*, 3>{copy_, save_, preview_})
    widget->setEnabled(page_.has_value());
  draw_preview();
}

void ExportDialog::draw_preview() {
  constexpr int kPollMilliseconds = 15;
  if (!page_ || !isVisible()) return previewer_.cancel();
  // Fit the whole page if it stays readable, and otherwise fit its width.
  const QSizeF space = QSizeF(stage_->size()) - QSizeF(44, 26);
  const QSizeF size = page_->drawing.size;
  const double scale =
      std::min({space.width() / size.width(), std::max(1.0, space.height() / size.height()), 2.0});
  const double ratio = devicePixelRatioF();
  previewer_.start([this, page = *page_, kept = shown_.kept, ratio,
                    dots = (size * std::max(0.05, scale) * ratio).toSize()](TaskContext&) -> Outcome {
    QImage image = views::image_of_page(page, dots);
    image.setDevicePixelRatio(ratio);
    return [this, image] { preview_->setPixmap(QPixmap::fromImage(image)); };
  });
  poller_.start(kPollMilliseconds);
}

void ExportDialog::resizeEvent(QResizeEvent* /*event*/) {
  QTimer::singleShot(0, this, [this] { draw_preview(); });  // once it is shown and laid out
}

}  // namespace warpglass::ui
