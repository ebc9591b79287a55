#include "views/source/notice_bar.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>

#include "views/plot/theme.h"

namespace warpglass::views {

NoticeBar::NoticeBar() : text_(new QLabel), buttons_(new QHBoxLayout) {
  text_->setObjectName("source_notice");
  text_->setTextFormat(Qt::PlainText);
  text_->setWordWrap(true);
  text_->setMinimumWidth(1);
  buttons_->setAlignment(Qt::AlignLeft);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(12, 5, 6, 5);
  layout->addWidget(text_);
  layout->addLayout(buttons_);
  hide();
}

void NoticeBar::set(Notice notice) {
  const bool is_same = notice.text == notice_.text;
  notice_ = std::move(notice);
  if (is_same) return;
  text_->setText(notice_.text);
  while (const std::unique_ptr<QLayoutItem> item{buttons_->takeAt(0)}) {
    item->widget()->hide();
    item->widget()->deleteLater();  // this may be running in its click handler
  }
  size_t next = 0;
  for (const auto& choice : notice_.choices) {
    auto* button = new QPushButton(choice.first);
    connect(button, &QPushButton::clicked, this, [this, i = next++] {
      const std::function<void()> act = notice_.choices.at(i).second;  // it replaces the notice
      act();
    });
    buttons_->addWidget(button);
  }
  setVisible(!notice_.text.isEmpty());
}

void NoticeBar::paintEvent(QPaintEvent* /*event*/) {
  const Colour hue = notice_.choices.empty() ? colour::kSky : colour::kOrange;
  QPainter painter(this);
  painter.fillRect(rect(), wash_of(hue, 0.15));
  painter.fillRect(0, 0, 4, height(), on_screen(hue));
}

}  // namespace warpglass::views
