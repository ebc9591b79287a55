#pragma once

#include <gmock/gmock.h>

#include <QSpinBox>
#include <QToolButton>
#include <QWheelEvent>

#include "tests/app/ui/window_fixture.h"
#include "views/plot/plot.h"

namespace warpglass::ui {

/// Uses the views of a prediction with the mouse.
class Exploring : public Window {
 protected:
  views::ReportPane& pane() const { return window->bench().results.pane(); }

  void open_example(const std::string& name) {
    for (const char* extension : {".ptx", ".cu"})
      fs::copy_file(fs::path(kExamples) / (name.substr(0, name.find('_')) + extension),
                    folder.path() / (name.substr(0, name.find('_')) + extension),
                    fs::copy_options::skip_existing);
    open(folder.write(name + ".toml", read_file(fs::path(kExamples) / (name + ".toml"), 1 << 20)));
  }

  /// Until the replay has answered, and the view has drawn its answer.
  void settle() {
    QApplication::processEvents();
    wait();
    QApplication::processEvents();
  }

  void show_view(const QString& label) {
    click_tab(label);
    settle();
  }

  views::Plot& plot() const {
    for (QWidget* child : pane().current_view().findChildren<QWidget*>()) {
      if (auto* found = dynamic_cast<views::Plot*>(child); found != nullptr && found->isVisible())
        return *found;
    }
    throw std::logic_error("the view has no plot");
  }

  /// The pixel of a point on the axes of the first panel whose title starts so.
  QPoint pixel_of(std::string_view title, views::Point at) const {
    size_t index = 0;
    for (const views::Row& row : plot().figure().rows) {
      for (const views::Panel& panel : row.panels) {
        const QRect area = plot().panel_area(index++);
        if (!panel.title.starts_with(title)) continue;
        return area.topLeft() +
               QPoint(static_cast<int>((at.x - panel.x.from) / (panel.x.to - panel.x.from) * area.width()),
                      static_cast<int>((at.y - panel.y.to) / (panel.y.from - panel.y.to) * area.height()));
      }
    }
    throw std::logic_error("there is no panel " + std::string(title));
  }

  std::string hover(std::string_view title, views::Point at) const {
    return plot().probe_at(pixel_of(title, at)).text;
  }

  QRgb colour_at(std::string_view title, views::Point at) const {
    return plot().grab().toImage().pixel(pixel_of(title, at));
  }

  void click_at(std::string_view title, views::Point at) {
    QTest::mouseClick(&plot(), Qt::LeftButton, {}, pixel_of(title, at));
    settle();
  }

  void click_tool(const char* name) {
    QTest::mouseClick(find<QToolButton>(name), Qt::LeftButton);
    settle();
  }

  void choose(const char* name, const QString& label) {
    auto* box = pane().current_view().findChild<QComboBox*>(name);
    // By the wheel, since Qt times the clicks in a list that drops down.
    for (int turns = box->count(); turns > 0 && box->currentText() != label; --turns) {
      const QPointF at = box->rect().center();
      QWheelEvent wheel(at, at, {}, {0, box->findText(label) > box->currentIndex() ? -120 : 120}, {}, {},
                        Qt::NoScrollPhase, false);
      QApplication::sendEvent(box, &wheel);
    }
    ASSERT_EQ(box->currentText(), label);
    settle();
  }

  std::string remarks() const {
    std::string text;
    for (const views::Remark& remark : plot().figure().remarks)
      text += remark.lead + ": " + remark.text + '\n';
    return text;
  }
};

}  // namespace warpglass::ui
