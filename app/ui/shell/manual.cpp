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
#include <vector>

#include "views/plot/theme.h"

namespace warpglass::ui {
namespace {

constexpr int kWidestPicture = 720;

QString page_text(const QString& page) {
  QFile file(":/" + page);
  return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

struct Entry {
  QString section;
  QString title;
  QString page;
};

/// The links of the contents page, each with the heading above it.
std::vector<Entry> contents() {
  const QRegularExpression heading_or_link(R"(\n## (.+)|\[(.+?)\]\((.+?)\))");
  std::vector<Entry> entries;
  QString section;
  for (const auto& match : heading_or_link.globalMatch(page_text("docs/README.md"))) {
    if (match.capturedLength(1) > 0) {
      section = match.captured(1);
    } else {
      entries.push_back({section, match.captured(2), QDir::cleanPath("docs/" + match.captured(3))});
    }
  }
  entries.push_back({"About", "Licences", "LICENSES/README.md"});
  return entries;
}

void add_section_heading(QListWidget& list, const QString& section) {
  auto* item = new QListWidgetItem(section, &list);
  item->setFlags(Qt::NoItemFlags);
  QFont font = list.font();
  font.setBold(true);
  item->setFont(font);
  item->setData(Qt::TextAlignmentRole, static_cast<int>(Qt::AlignLeft | Qt::AlignBottom));
  item->setSizeHint({0, 2 * list.fontMetrics().height()});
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
    const QUrl source = base.resolved(picture.name());
    const QImage image(':' + source.path());
    document.addResource(
        QTextDocument::ImageResource, source,
        image.scaledToWidth(qRound(kWidestPicture * qApp->devicePixelRatio()), Qt::SmoothTransformation));
    picture.setName(source.toString());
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
  resize(1120, 640);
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
  connect(search, &QLineEdit::returnPressed, this, &Manual::find_next);
  connect(pages_, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
    if (item) show_page(item->data(Qt::UserRole).toString());
  });
  auto* layout = new QGridLayout(this);
  layout->addWidget(search, 0, 0);
  layout->addWidget(pages_, 1, 0);
  layout->addWidget(text_, 0, 1, 2, 1);
  layout->setColumnStretch(1, 1);
  pages_->setFixedWidth(280);
  list_pages("");
}

void Manual::list_pages(const QString& words) {
  words_ = words.trimmed();
  const QSignalBlocker quiet(pages_);
  pages_->clear();
  QString last_section;
  for (const auto& [section, title, page] : contents()) {
    const QString text = page_text(page);
    if (text.isEmpty() || !text.contains(words_, Qt::CaseInsensitive)) continue;
    if (section != last_section) add_section_heading(*pages_, section);
    last_section = section;
    auto* item = new QListWidgetItem(title, pages_);
    item->setData(Qt::UserRole, page);
    item->setToolTip(title);
    item->setSizeHint({0, fontMetrics().height() + 8});
    if (page == page_) pages_->setCurrentItem(item);
  }
}

void Manual::find_next() {
  if (text_->find(words_) || pages_->count() == 0) return;
  int row = (pages_->currentRow() + 1) % pages_->count();
  if (pages_->item(row)->flags() == Qt::NoItemFlags) ++row;  // a section's heading, which a page follows
  show_page(pages_->item(row)->data(Qt::UserRole).toString());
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
