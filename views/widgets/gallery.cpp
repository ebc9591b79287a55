#include <QAbstractButton>
#include <QKeyEvent>
#include <QPainter>
#include <QThreadPool>
#include <algorithm>
#include <atomic>

#include "views/plot/qt_text.h"
#include "views/plot/theme.h"
#include "views/plot/thumbnail.h"
#include "views/widgets/view_list.h"

namespace warpglass::views {
namespace {

constexpr int kCardGap = 8;
constexpr int kCardPadding = 5;

/// A view's name above a picture of its figure.
class ThumbnailCard : public QAbstractButton {
 public:
  ThumbnailCard(const FigureKind& kind, QWidget* parent) : QAbstractButton(parent) {
    setObjectName("thumbnail_" + qt_text(kind.name));
    setText(qt_text(kind.label));
    setAttribute(Qt::WA_Hover);
    setCursor(Qt::PointingHandCursor);
    setFocusPolicy(Qt::TabFocus);
    hide();
  }

  QRect picture_area() const {
    return rect().adjusted(kCardPadding, kCardPadding + fontMetrics().height() + 2, -kCardPadding,
                           -kCardPadding);
  }

  void set_picture(QImage picture) {
    picture_ = std::move(picture);
    update();
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
    painter.setPen(on_screen(underMouse() || hasFocus() ? colour::kBlue : colour::kRule));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
    painter.drawImage(picture_area(), picture_);
    QFont bold = font();
    bold.setWeight(QFont::DemiBold);
    painter.setFont(bold);
    painter.setPen(on_screen(colour::kBlue));
    painter.drawText(rect().adjusted(kCardPadding + 2, kCardPadding, -kCardPadding, 0), Qt::AlignTop, text());
  }

  void keyPressEvent(QKeyEvent* event) override {
    if (event->key() == Qt::Key_Return) return click();
    QAbstractButton::keyPressEvent(event);
  }

 private:
  QImage picture_;
};

/// The number of columns that makes the largest cards of about 3 by 2.
int columns_for(int cards, QSize space) {
  const auto scale = [&](int columns) {
    const int rows = (cards + columns - 1) / columns;
    return std::min(space.width() / 3.0 / columns, space.height() / 2.0 / rows);
  };
  int best = 1;
  for (int columns = 2; columns <= cards; ++columns) best = scale(columns) > scale(best) ? columns : best;
  return best;
}

/// The pictures are of the whole launch, so a selection does not redraw them. They are made on another
/// thread.
class Gallery : public View {
 public:
  Gallery() {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    for (const FigureKind* kind : kinds_) {
      cards_.push_back(new ThumbnailCard(*kind, this));
      connect(cards_.back(), &QAbstractButton::clicked, this,
              [this, kind] { on_picked({.view = kind->name}, Gesture::click); });
    }
    worker_.setMaxThreadCount(1);
  }

  ~Gallery() override {
    ++launches_;
    worker_.clear();
  }

 protected:
  void present(const Scene& before) override {
    if (before.is_same_launch(scene()) && before.against == scene().against &&
        before.baseline == scene().baseline)
      return;
    Scene whole = scene();
    whole.selection = {scene().selection.kernel};
    whole.detail = nullptr;
    worker_.clear();
    worker_.start([this, whole, number = ++launches_] { describe(whole, number); });
  }

  void resizeEvent(QResizeEvent* /*event*/) override { arrange(); }

  void changeEvent(QEvent* event) override {
    if (event->type() == QEvent::PaletteChange) arrange();
  }

 private:
  struct Contents {
    Scene scene;                        ///< Keeps alive the reports that the thumbnails refer to.
    std::vector<Thumbnail> thumbnails;  ///< For each card.
    std::vector<std::string> titles;
  };

  /// On the worker's thread.
  void describe(const Scene& whole, uint64_t number) {
    const auto made = std::make_shared<Contents>(Contents{whole});
    for (const FigureKind* kind : kinds_) {
      if (number != launches_) return;
      Figure figure = make_figure(*kind, whole.subject());
      made->titles.push_back(figure.title);
      made->thumbnails.push_back(thumbnail_of(std::move(figure)));
    }
    const auto arrive = [this, made, number] {
      if (number != launches_) return;
      contents_ = made;
      arrange();
    };
    QMetaObject::invokeMethod(this, arrive, Qt::QueuedConnection);
  }

  void arrange() {
    if (!contents_) return;
    const auto count = static_cast<int>(std::ranges::count(contents_->thumbnails, false, &Thumbnail::empty));
    setVisible(count > 0);
    if (count == 0) return;
    const QRect space = rect().adjusted(kCardGap, kCardGap, 0, 0);
    const int columns = columns_for(count, space.size());
    const int width = space.width() / columns;
    const int height = std::min(width * 5 / 4, space.height() / ((count + columns - 1) / columns));
    ++arrangements_;
    for (int card = 0, place = 0; card < std::ssize(cards_); ++card) {
      cards_[card]->setVisible(!contents_->thumbnails[card].empty());
      if (cards_[card]->isHidden()) continue;
      cards_[card]->setToolTip(plain_tooltip(contents_->titles[card]));
      cards_[card]->setGeometry(space.left() + place % columns * width,
                                space.top() + place / columns * height, width - kCardGap, height - kCardGap);
      paint_later(card);
      ++place;
    }
  }

  void paint_later(size_t card) {
    worker_.start([this, card, contents = contents_, number = arrangements_.load(), theme = screen_theme(),
                   size = cards_[card]->picture_area().size(), density = devicePixelRatioF()] {
      if (number != arrangements_) return;
      const QImage picture = paint_thumbnail(contents->thumbnails[card], size, density, theme);
      QMetaObject::invokeMethod(
          this, [this, card, picture] { cards_[card]->set_picture(picture); }, Qt::QueuedConnection);
    });
  }

  const std::vector<const FigureKind*> kinds_ = ordered_figure_kinds();
  std::vector<ThumbnailCard*> cards_;  ///< For each kind of figure.
  std::shared_ptr<const Contents> contents_;
  // Work that was begun for an earlier count is dropped.
  std::atomic<uint64_t> launches_ = 0;
  std::atomic<uint64_t> arrangements_ = 0;
  QThreadPool worker_;  ///< Last, so that it ends its work before the rest goes.
};

}  // namespace

View* new_gallery() { return new Gallery; }

}  // namespace warpglass::views
