#include <QEvent>
#include <QLabel>
#include <QUrl>

#include "views/figures/pages/html.h"
#include "views/figures/pages/relation_page.h"
#include "views/plot/qt_text.h"
#include "views/plot/theme.h"
#include "views/widgets/report_pane.h"
#include "views/widgets/selection_bar.h"

namespace warpglass::views {
namespace {

class RelationStrip : public QLabel {
 public:
  explicit RelationStrip(ReportPane& pane) : pane_(pane) {
    setObjectName("relations");
    setTextFormat(Qt::RichText);
    setTextInteractionFlags(Qt::LinksAccessibleByMouse | Qt::LinksAccessibleByKeyboard);
    setWordWrap(true);
    setMinimumWidth(1);
    hide();
    connect(this, &QLabel::linkActivated, this, [this](const QString& link) {
      if (const auto subject = pane_.subject()) pane_.pick(pick_of_link(QUrl(link), subject->kernel()));
    });
    pane.watch_selection([this] { show_relation(); });
  }

 protected:
  void changeEvent(QEvent* event) override {
    QLabel::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) show_relation();
  }

 private:
  void show_relation() {
    const std::optional<Subject> subject = pane_.subject();
    const std::string markup = subject ? relation_page(*subject) : "";
    setText(qt_text(html::in_theme(markup, screen_theme())));
    setVisible(!markup.empty());
  }

  ReportPane& pane_;
};

}  // namespace

QWidget* new_relation_strip(ReportPane& pane) { return new RelationStrip(pane); }

}  // namespace warpglass::views
