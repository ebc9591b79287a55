#include <QAbstractTextDocumentLayout>
#include <QHelpEvent>
#include <QScrollBar>
#include <QTextBrowser>
#include <QToolTip>
#include <QVBoxLayout>

#include "views/plot/qt_text.h"
#include "views/plot/theme.h"
#include "views/widgets/view.h"

namespace warpglass::views {
namespace {

class PageBrowser : public QTextBrowser {
 protected:
  /// A title is plain text, which Qt would show as markup if it looked like that.
  bool viewportEvent(QEvent* event) override {
    if (event->type() != QEvent::ToolTip) return QTextBrowser::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const QPoint in_page = help->pos() + QPoint(horizontalScrollBar()->value(), verticalScrollBar()->value());
    const QString title = document()->documentLayout()->formatAt(in_page).toCharFormat().toolTip();
    QToolTip::showText(help->globalPos(), plain_tooltip(title.toStdString()), this);
    return true;
  }
};

class PageView : public View {
 public:
  explicit PageView(DescribePage describe) : describe_(describe), browser_(new PageBrowser) {
    browser_->setFrameShape(QFrame::NoFrame);
    browser_->setOpenLinks(false);
    browser_->setTextInteractionFlags(Qt::TextBrowserInteraction);
    browser_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);  // full-width tables round up by a pixel
    browser_->document()->setDocumentMargin(14);
    new_column()->addWidget(browser_);
    setFocusProxy(browser_);
    connect(browser_, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
      if (link.path() == html::kTryLink) return on_finding_tried(link.fragment().toULongLong());
      on_picked(pick_of_link(link, scene().subject().kernel()),
                link.path() == html::kOpenLink ? Gesture::open : Gesture::click);
    });
  }

 protected:
  void present(const Scene& before) override {
    plain_markup_ = describe_(scene().subject());
    show_markup(before.report && before.selection.kernel == scene().selection.kernel);
  }

  void changeEvent(QEvent* event) override {
    if (event->type() == QEvent::PaletteChange && isVisible()) show_markup(true);
  }

  void showEvent(QShowEvent* /*event*/) override { show_markup(true); }

 private:
  void show_markup(bool keeps_scroll) {
    std::string markup = html::in_theme(plain_markup_, screen_theme());
    if (markup == shown_markup_) return;
    shown_markup_ = std::move(markup);
    const int scroll = browser_->verticalScrollBar()->value();
    browser_->setHtml(qt_text(shown_markup_));
    if (keeps_scroll && scroll > 0) {
      browser_->document()
          ->documentLayout()
          ->documentSize();  // lays the page out, which sets the bar's range
      browser_->verticalScrollBar()->setValue(scroll);
    }
  }

  DescribePage describe_;
  QTextBrowser* browser_;
  std::string plain_markup_;  ///< In the light theme's colours.
  std::string shown_markup_;
};

}  // namespace

View* new_page_view(DescribePage describe) { return new PageView(describe); }

}  // namespace warpglass::views
