#include "app/ui/shell/manual.h"

#include <QDesktopServices>
#include <QDir>
#include <QGridLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QRegularExpression>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

#include "views/plot/theme.h"

namespace warpglass::ui {
namespace {

constexpr int kWidestPicture = 720;

QString page_text(const QString& page) {
  QFile file(":/" + page);
  return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

/// In the order in which the README links to them.
QStringList manual_pages() {
  QStringList pages;
  const QString contents = page_text("README.md").section("## Manual", 1);
  for (const auto& link : QRegularExpression(R"(\((docs/[\w-]+\.md)\))").globalMatch(contents))
    pages << link.captured(1);
  for (const QString& name : QDir(":/docs").entryList({"*.md"})) pages << "docs/" + name;
  pages << "LICENSES/README.md";
  pages.removeDuplicates();
  return pages;
}

/// As Markdown's links name a heading.
QString anchor_of(const QString& heading) {
  return heading.toLower().remove(QRegularExpression(R"([^\w -])")).replace(' ', '-');
}

void fit_pictures(QTextDocument& document, const QTextBlock& block, const QUrl& base) {
  for (const QTextLayout::FormatRange& range : block.textFormats()) {
    QTextImageFormat picture = range.format.toImageFormat();
    if (!picture.isValid()) continue;
    // Qt's own scaling of a picture in text is coarse.
    const QImage image(':' + base.resolved(picture.name()).path());
    document.addResource(
        QTextDocument::ImageResource, picture.name(),
        image.scaledToWidth(qRound(kWidestPicture * qApp->devicePixelRatio()), Qt::SmoothTransformation));
    picture.setWidth(kWidestPicture);
    QTextCursor cursor(block);
    cursor.setPosition(block.position() + range.start);
    cursor.setPosition(cursor.position() + range.length, QTextCursor::KeepAnchor);
    cursor.setCharFormat(picture);
  }
}

/// Qt sets Markdown with no space around headings, and with heavy rules in tables.
void space_out(QTextDocument& document, const QUrl& base) {
  QTextCursor edit(&document);
  edit.beginEditBlock();
  for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
    QTextBlockFormat format = block.blockFormat();
    if (format.headingLevel() > 0) {
      format.setTopMargin(format.headingLevel() == 1 ? 0 : 20);
      format.setBottomMargin(6);
    }
    if (format.hasProperty(QTextFormat::BlockCodeLanguage))
      format.setBackground(views::on_screen(views::colour::kPanel));
    QTextCursor(block).setBlockFormat(format);
    fit_pictures(document, block, base);
  }
  for (QTextFrame* frame : document.rootFrame()->childFrames()) {
    auto* table = qobject_cast<QTextTable*>(frame);
    if (!table) continue;
    QTextTableFormat format = table->format();
    format.setBorder(1);
    format.setBorderCollapse(true);
    format.setBorderBrush(views::on_screen(views::colour::kRule));
    format.setCellPadding(5);
    format.setBottomMargin(8);
    table->setFormat(format);
  }
  edit.endEditBlock();
}

}  // namespace

Manual::Manual(QWidget& parent) : QDialog(&parent), pages_(new QListWidget), text_(new QTextBrowser) {
  setObjectName("manual");
  setWindowTitle("Warpglass manual");
  setAttribute(Qt::WA_DeleteOnClose);
  resize(1060, 640);
  auto* search = new QLineEdit;
  search->setObjectName("manual_search");
  search->setPlaceholderText("Search; Enter finds the next");
  search->setAccessibleName("Search the manual");
  pages_->setAccessibleName("Pages");
  pages_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  text_->setOpenLinks(false);
  text_->document()->setDocumentMargin(18);
  connect(text_, &QTextBrowser::anchorClicked, this, &Manual::follow);
  connect(search, &QLineEdit::textEdited, this, &Manual::list_pages);
  connect(search, &QLineEdit::returnPressed, this, [this] {
    if (text_->find(words_) || pages_->count() == 0) return;
    show_page(pages_->item((pages_->currentRow() + 1) % pages_->count())->data(Qt::UserRole).toString());
  });
  connect(pages_, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
    if (item) show_page(item->data(Qt::UserRole).toString());
  });
  auto* layout = new QGridLayout(this);
  layout->addWidget(search, 0, 0);
  layout->addWidget(pages_, 1, 0);
  layout->addWidget(text_, 0, 1, 2, 1);
  layout->setColumnStretch(1, 1);
  pages_->setFixedWidth(220);
  list_pages("");
}

void Manual::list_pages(const QString& words) {
  words_ = words.trimmed();
  const QSignalBlocker quiet(pages_);
  pages_->clear();
  for (const QString& page : manual_pages()) {
    const QString text = page_text(page);
    if (!text.contains(words_, Qt::CaseInsensitive)) continue;
    auto* item = new QListWidgetItem(text.section('\n', 0, 0).remove(QRegularExpression("^# |`")), pages_);
    item->setData(Qt::UserRole, page);
    item->setSizeHint({0, fontMetrics().height() + 8});
    if (page == page_) pages_->setCurrentItem(item);
  }
}

void Manual::show_page(const QString& page) {
  page_ = page.section('#', 0, 0);
  if (page_.endsWith(".md")) {
    text_->setMarkdown(page_text(page_));
    space_out(*text_->document(), "qrc:/" + page_);
  } else {
    text_->setCurrentCharFormat({});
    text_->setPlainText(page_text(page_));
  }
  const QSignalBlocker quiet(pages_);
  pages_->setCurrentRow(-1);
  for (int row = 0; row < pages_->count(); ++row) {
    if (pages_->item(row)->data(Qt::UserRole) == page_) pages_->setCurrentRow(row);
  }
  text_->moveCursor(QTextCursor::Start);
  if (!page.contains('#')) return static_cast<void>(text_->find(words_));
  for (QTextBlock block = text_->document()->begin(); block.isValid(); block = block.next()) {
    if (block.blockFormat().headingLevel() == 0 || anchor_of(block.text()) != page.section('#', 1)) continue;
    text_->moveCursor(QTextCursor::End);  // from below, so that the heading comes to the top
    return text_->setTextCursor(QTextCursor(block));
  }
}

void Manual::follow(const QUrl& link) {
  if (!link.isRelative()) return static_cast<void>(QDesktopServices::openUrl(link));
  const QUrl target = QUrl("qrc:/" + page_).resolved(link);
  if (QFile::exists(':' + target.path())) show_page(target.toString().section('/', 1));
}

}  // namespace warpglass::ui
