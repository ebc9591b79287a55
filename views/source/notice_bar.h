#pragma once

#include <QFrame>
#include <functional>
#include <utility>
#include <vector>

class QHBoxLayout;
class QLabel;

namespace warpglass::views {

struct Notice {
  QString text;  ///< Plain. Empty for no notice.
  std::vector<std::pair<QString, std::function<void()>>> choices;
};

/// A sentence above a row of buttons, which stays until its cause is gone.
class NoticeBar : public QFrame {
 public:
  NoticeBar();
  void set(Notice notice);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  QLabel* text_;
  QHBoxLayout* buttons_;
  Notice notice_;
};

}  // namespace warpglass::views
