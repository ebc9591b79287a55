#include "app/ui/chrome.h"

#include <fmt/core.h>

#include <QAction>
#include <QApplication>
#include <QGridLayout>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>
#include <algorithm>

#include "views/qt_text.h"

namespace warpglass::ui {
namespace {

namespace colour = views::colour;
using views::blend;
using views::css;
using views::qt_colour;

constexpr auto kStyleSheet = R"(
  QLabel#title {{ font-size: 15px; font-weight: 600; padding-bottom: 2px; }}
  QLabel#headline {{ font-size: 24px; font-weight: 600; }}
  QLabel#section {{ font-weight: 600; padding-top: 10px; }}
  QLabel#title, QLabel#section {{ qproperty-indent: 0; }}
  QLabel#hint {{ color: {faint}; }}
  QSplitter::handle {{ background: {rule}; width: 1px; height: 1px; }}
  QStatusBar {{ border-top: 1px solid {rule}; color: {faint}; }}
  QStatusBar::item {{ border: none; }}
  QMenuBar {{ border-bottom: 1px solid {rule}; }}
  QTabBar {{ qproperty-drawBase: 0; }}
  QTabBar::tab {{ padding: 8px 14px; color: {faint}; border: none; border-bottom: 2px solid transparent; }}
  QTabBar::tab:hover {{ color: {ink}; }}
  QTabBar::tab:selected {{ color: {ink}; background: {paper}; border-bottom-color: {accent}; }}
  QTabBar#pages::tab {{ padding: 5px 2px; margin: 2px 0 0 14px; }}
  QHeaderView {{ background: {paper}; }}
  QHeaderView::section {{ background: {paper}; color: {faint}; padding: 4px 5px; border: none;
                          border-bottom: 1px solid {rule}; }}
  QTableView::item {{ padding: 0 4px; }}
  QProgressBar {{ border: none; background: {rule}; }}
  QProgressBar::chunk {{ background: {accent}; }}
  QPushButton#predict, QPushButton#open, QPushButton#offer_program {{
    background: {accent}; color: {paper}; font-weight: 600; padding: 8px 20px;
    border: none; border-radius: 4px; }}
  QPushButton#predict {{ margin: 6px 12px; }}
  QPushButton#predict:hover, QPushButton#predict:focus, QPushButton#open:hover,
  QPushButton#offer_program:hover {{ background: {pressed}; }}
  QFrame#banner {{ background: {alarm_wash}; border-left: 4px solid {alarm}; }}
  QLabel#estimate {{ background: {caution_wash}; border-left: 4px solid {caution}; padding: 5px 4px; }}
  QPlainTextEdit#program_output {{ font-family: monospace; }}
  QMainWindow::separator {{ background: {rule}; height: 1px; }}
  QFrame#beside, QFrame#program_bar {{ border-bottom: 1px solid {rule}; }}
  QLabel#problem {{ color: {alarm}; }}
  QPushButton#measure {{ margin: 0 12px 10px 12px; padding: 6px; border: 1px solid {rule}; border-radius: 4px;
                         background: {paper}; }}
  QPushButton#measure:hover, QPushButton#measure:focus {{ border-color: {accent}; }}
  QPlainTextEdit#error {{ background: transparent; border: none; font-family: monospace; }}
)";

QLabel* new_centred(const QString& text, const char* name) {
  auto* label = new QLabel(text);
  label->setObjectName(name);
  label->setAlignment(Qt::AlignCenter);
  return label;
}

QPushButton* new_button(QAction* action, const QString& text) {
  auto* button = new QPushButton(text);
  QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
  return button;
}

QWidget* centred_page(const QString& title, const QString& sentence, QLayout* below) {
  auto* page = new QWidget;
  page->setBackgroundRole(QPalette::Base);
  page->setAutoFillBackground(true);
  auto* layout = new QVBoxLayout(page);
  layout->setSpacing(12);
  layout->addStretch(2);
  layout->addWidget(new_centred(title, "headline"));
  layout->addWidget(new_centred(sentence, "hint"));
  if (below) layout->addLayout(below);
  layout->addStretch(3);
  return page;
}

}  // namespace

void apply_theme() {
  QApplication::setStyle("Fusion");
  QPalette palette(qt_colour(colour::kPanel));
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText}) {
    palette.setColor(role, qt_colour(colour::kInk));
    palette.setColor(QPalette::Disabled, role, qt_colour(colour::kNeutral));
  }
  palette.setColor(QPalette::Base, qt_colour(colour::kPaper));
  palette.setColor(QPalette::AlternateBase, qt_colour(blend(colour::kPaper, colour::kPanel, 0.7)));
  palette.setColor(QPalette::Highlight, qt_colour(blend(colour::kPaper, colour::kSky, 0.4)));
  palette.setColor(QPalette::PlaceholderText, qt_colour(blend(colour::kFaintInk, colour::kPaper, 0.3)));
  QApplication::setPalette(palette);
  qApp->setStyleSheet(views::qt_text(
      fmt::format(kStyleSheet, fmt::arg("paper", css(colour::kPaper)), fmt::arg("rule", css(colour::kRule)),
                  fmt::arg("faint", css(colour::kFaintInk)), fmt::arg("ink", css(colour::kInk)),
                  fmt::arg("accent", css(colour::kBlue)),
                  fmt::arg("pressed", css(blend(colour::kBlue, colour::kInk, 0.3))),
                  fmt::arg("caution", css(colour::kOrange)),
                  fmt::arg("caution_wash", css(blend(colour::kPaper, colour::kOrange, 0.15))),
                  fmt::arg("alarm", css(colour::kVermilion)),
                  fmt::arg("alarm_wash", css(blend(colour::kPaper, colour::kVermilion, 0.12))))));
}

Banner::Banner() : text_(new QPlainTextEdit) {
  setObjectName("banner");
  text_->setObjectName("error");
  text_->setReadOnly(true);
  auto* dismiss = new QPushButton("Dismiss");
  connect(dismiss, &QPushButton::clicked, this, &QWidget::hide);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(8, 6, 8, 4);
  layout->addWidget(text_);
  layout->addWidget(dismiss, 0, Qt::AlignTop);
  hide();
}

void Banner::show_message(const QString& message) {
  constexpr int kMostLines = 9;  // a compiler's longer output scrolls
  text_->setPlainText(message.trimmed());
  text_->ensurePolished();
  const QFontMetrics metrics = text_->fontMetrics();
  const QRect room(0, 0, parentWidget()->width() - 160, 0);
  const int needed = metrics.boundingRect(room, Qt::TextWordWrap, text_->toPlainText()).height();
  text_->setFixedHeight(std::min(needed, kMostLines * metrics.lineSpacing()) + 14);
  show();
}

QWidget* new_notice(const QString& title, const QString& sentence) {
  return centred_page(title, sentence, nullptr);
}

QWidget* new_program_offer(QAction* run) {
  QPushButton* button = new_button(run, "Run program…");
  button->setObjectName("offer_program");
  auto* row = new QHBoxLayout;
  row->addWidget(button, 0, Qt::AlignCenter);
  return centred_page("This file is a whole program",
                      "Run it to analyse its own launches with its own data, with no GPU.\n"
                      "Or describe one launch in the form, and press Predict.",
                      row);
}

QWidget* new_welcome(QAction* open, const QList<QAction*>& examples) {
  constexpr int kColumns = 4;
  auto* buttons = new QGridLayout;
  buttons->setAlignment(Qt::AlignHCenter);
  buttons->setSpacing(8);
  QPushButton* open_button = new_button(open, "Open a file…");
  open_button->setObjectName("open");
  buttons->addWidget(open_button, 0, 0, 1, kColumns, Qt::AlignCenter);
  if (!examples.isEmpty())
    buttons->addWidget(new_centred("Or start from an example", "section"), 1, 0, 1, kColumns);
  for (int i = 0; i < examples.size(); ++i) {
    buttons->addWidget(new_button(examples[i], examples[i]->text()), 2 + i / kColumns, i % kColumns);
  }
  return centred_page(
      "Warpglass",
      "See what a CUDA kernel does to the memory system, line by line, with no GPU.\n"
      "Open or drop a .cu, .cuh or .ptx file, a binary, a launch file, a report or a profile.",
      buttons);
}

}  // namespace warpglass::ui
