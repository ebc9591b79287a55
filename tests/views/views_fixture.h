#pragma once

#include <qtestkeyboard.h>
#include <qtestmouse.h>

#include <QTabBar>
#include <QXmlStreamReader>

#include "tests/core/report/sample_report.h"
#include "tests/views/click_view.h"
#include "tests/views/qt_fixture.h"
#include "views/figures/catalogue.h"
#include "views/plot/page.h"
#include "views/plot/plot.h"
#include "views/widgets/report_pane.h"

namespace warpglass::views {

class Views : public testing::QtFixture {
 protected:
  Figure figure(std::string_view name, const Choices& choices = {}, std::optional<size_t> line = {}) const {
    return make_figure(figure_kind_named(name), {report, {0, line}}, choices);
  }

  void show_tab(const QString& label) {
    pane.set_report(std::make_shared<const report::Report>(report));
    pane.resize(1000, 680);
    pane.show();
    click_view(pane, label);
    QApplication::processEvents();
  }

  Plot& plot_of_tab(const QString& label) {
    show_tab(label);
    for (QWidget* child : pane.current_view().findChildren<QWidget*>()) {
      if (auto* plot = dynamic_cast<Plot*>(child)) return *plot;
    }
    throw std::logic_error("the tab has no plot");
  }

  /// At those shares of the first panel's width and height.
  static QPoint pixel_at(const Plot& plot, double x, double y) {
    const QRect area = plot.panel_area(0);
    return area.topLeft() + QPointF(x * area.width(), y * area.height()).toPoint();
  }

  report::Report report = report::sample_report();
  report::Kernel& kernel = report.kernels[0];
  ReportPane pane;
};

inline const Column& column_of(const Table& table, const std::string& title) {
  return table.columns.at(std::ranges::find(table.columns, title, &Column::title) - table.columns.begin());
}

inline QImage image_of(const Figure& figure) {
  return QImage::fromData(QByteArray::fromStdString(render_figure(figure, ImageFormat::png)), "PNG");
}

/// The labels of a figure's SVG, which must be well formed.
inline std::string labels_of(const Figure& figure) {
  QXmlStreamReader svg(QByteArray::fromStdString(render_figure(figure, ImageFormat::svg)));
  std::string labels;
  while (!svg.atEnd()) {
    if (svg.readNext() == QXmlStreamReader::StartElement && svg.name() == u"text") {
      labels += svg.readElementText().toStdString() + '\n';
    }
  }
  EXPECT_FALSE(svg.hasError()) << svg.errorString().toStdString();
  return labels;
}

}  // namespace warpglass::views
