#include "views/source/source_pane.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QEvent>
#include <QLabel>
#include <QSplitter>
#include <QStackedWidget>
#include <QToolButton>
#include <algorithm>
#include <filesystem>

#include "core/report/excerpt.h"
#include "core/report/run_time.h"
#include "views/plot/qt_text.h"
#include "views/plot/theme.h"
#include "views/source/code_editor.h"
#include "views/source/find_bar.h"
#include "views/source/syntax.h"

namespace warpglass::views {
namespace {

QString short_name_of(const std::string& file, const std::vector<std::string>& all) {
  namespace fs = std::filesystem;
  const fs::path name = fs::path(file).filename();
  const auto namesakes =
      std::ranges::count(all, name, [](const fs::path& other) { return other.filename(); });
  return qt_text((namesakes > 1 ? fs::path(file).parent_path().filename() / name : name).string());
}

/// Why a report has no source to show.
QString why_no_source(const report::Report* report, bool has_ptx, bool has_line_table) {
  if (report == nullptr) return "Open a source or a launch file to see its cost, line by line.";
  if (report->origin == report::Origin::imported)
    return "A profile contains no source text. Open the kernel's source, then import the profile to compare "
           "them.";
  if (report->program && !report->summaries) return "The source appears when the program ends.";
  if (!report->listing)
    return "This report was saved without its source text. The Lines view shows the quoted lines.";
  if (report->listing->cut)
    return "The text was too long to keep in the report. The Lines view shows the quoted lines.";
  if (has_ptx && !has_line_table)
    return "This PTX has no line table. Compile with -lineinfo to see its source.";
  return "The source files were not at the paths in the PTX's line table.";
}

/// An empty row with no number stands for each gap.
void show_excerpt(CodeEditor& editor, std::string_view excerpt) {
  std::string text;
  std::vector<uint32_t> numbers;
  for (const auto& [line, row] : report::excerpt_rows(excerpt)) {
    if (!numbers.empty() && numbers.back() + 1 != line) {
      text += '\n';
      numbers.push_back(0);
    }
    text.append(row).push_back('\n');
    numbers.push_back(line);
  }
  numbers.push_back(0);
  editor.set_text(text, std::move(numbers));
}

/// The launch whose costs the margin shows, which a replay may have limited to a time range.
const report::Kernel* costed_kernel(const SourcePane::Shown& shown) {
  return shown.report ? &shown.subject().kernel() : nullptr;
}

/// Whether the two differ in more than the time cursor, and the parts of a replay that are not shown here.
bool differs_beyond_cursor(SourcePane::Shown one, const SourcePane::Shown& other) {
  const auto culprits = [](const SourcePane::Shown& shown) {
    return shown.report ? shown.subject().culprits() : nullptr;
  };
  if (costed_kernel(one) != costed_kernel(other) || culprits(one) != culprits(other)) return true;
  one.selection.cursor = other.selection.cursor;
  one.detail = other.detail;
  return one != other;
}

QString swatch(const QColor& fill, const char* label) {
  return QString("<span style='color:%1'>■</span>&nbsp;%2 &nbsp;").arg(fill.name(), label);
}

}  // namespace

SourcePane::SourcePane()
    : tools_(new QHBoxLayout),
      chooser_(new QComboBox),
      ptx_toggle_(new QAction("Show PT&X", this)),
      time_toggle_(new QAction("Show ti&me in the margin", this)),
      wrap_toggle_(new QAction("&Wrap long lines", this)),
      notice_(new NoticeBar),
      splitter_(new QSplitter(Qt::Vertical)),
      stack_(new QStackedWidget),
      absence_(new QLabel),
      ptx_(new CodeEditor(".ptx", false)),
      find_bar_(new FindBar),
      footer_(new QLabel) {
  chooser_->setObjectName("source_file");
  chooser_->setAccessibleName("Source file");
  chooser_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  chooser_->setMinimumContentsLength(6);
  ptx_->setObjectName("ptx");
  absence_->setObjectName("source_absence");
  absence_->setAlignment(Qt::AlignCenter);
  absence_->setMargin(10);
  footer_->setObjectName("source_footer");
  footer_->setTextFormat(Qt::RichText);
  footer_->setContentsMargins(6, 3, 6, 3);
  for (QLabel* label : {absence_, footer_}) {
    label->setWordWrap(true);
    label->setMinimumWidth(1);
  }
  ptx_toggle_->setCheckable(true);
  ptx_toggle_->setIconText("PTX");
  ptx_toggle_->setToolTip("Show the kernel's PTX with its source");
  time_toggle_->setCheckable(true);
  time_toggle_->setChecked(true);
  time_toggle_->setEnabled(false);
  time_toggle_->setIconText("Time");
  time_toggle_->setToolTip("Show each source line's share of the time, instead of its memory traffic");
  wrap_toggle_->setCheckable(true);
  tools_->setContentsMargins(6, 4, 6, 4);
  tools_->setSpacing(3);
  tools_->addWidget(chooser_, 1);
  add_tool(ptx_toggle_);
  add_tool(time_toggle_);

  splitter_->addWidget(stack_);
  splitter_->addWidget(ptx_);
  splitter_->setChildrenCollapsible(false);
  splitter_->setStyleSheet("QSplitter::handle { width: 4px; height: 4px; }");
  splitter_->setSizes({6000, 4000});
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addLayout(tools_);
  layout->addWidget(notice_);
  layout->addWidget(absence_);
  layout->addWidget(splitter_, 1);
  layout->addWidget(find_bar_);
  layout->addWidget(footer_);

  connect(chooser_, &QComboBox::activated, this, [this](int index) { show_file(files().at(index)); });
  for (const QAction* toggle : {ptx_toggle_, wrap_toggle_})
    connect(toggle, &QAction::toggled, this, [this] { show_page(); });
  connect(time_toggle_, &QAction::toggled, this, [this] {
    read_notes();
    show_page();
  });
  connect(footer_, &QLabel::linkActivated, this, [this] {
    if (problems_.empty()) return;
    const SourcePosition first = problems_.begin()->first;
    show_file(first.file);
    if (page_ == nullptr) return;
    page_->editor->go_to_line(first.line);
    page_->editor->setFocus();
  });
  ptx_->on_chosen = [this](uint32_t line) { choose_ptx(line, ptx_); };
  show_page();
}

void SourcePane::add_tool(QAction* action) {
  auto* button = new QToolButton;
  button->setDefaultAction(action);
  button->setAutoRaise(true);
  tools_->insertWidget(1, button);
}

const report::Kernel* SourcePane::kernel() const { return costed_kernel(shown_); }

std::string SourcePane::name_of(const std::string& reported) const {
  return shown_.is_live ? live_name_of(reported) : reported;
}

const report::ListedFile* SourcePane::listed(const std::string& file) const {
  if (!shown_.report || !shown_.report->listing) return nullptr;
  const auto& all = shown_.report->listing->files;
  const auto found = std::ranges::find_if(all, [&](const auto& one) { return name_of(one.file) == file; });
  return found == all.end() ? nullptr : &*found;
}

std::vector<std::string> SourcePane::files() const {
  constexpr size_t kMaxFiles = 500;
  if (shown_.is_live) return live_files_;
  std::vector<std::string> names;
  if (!shown_.report || !shown_.report->listing) return names;
  for (const report::ListedFile& file : shown_.report->listing->files) {
    if (names.size() < kMaxFiles) names.push_back(file.file);
  }
  return names;
}

SourcePane::Page* SourcePane::page_of(const std::string& file) {
  if (file.empty()) return nullptr;
  if (shown_.is_live && live_pages_.contains(file)) return &live_pages_[file];
  if (listed_pages_.contains(file)) return &listed_pages_[file];
  if (CodeEditor* editor = shown_.is_live ? open_editor(file) : nullptr)
    return &add_page(live_pages_, file, editor);
  const report::ListedFile* text = listed(file);
  if (text == nullptr) return nullptr;
  Page& page = add_page(listed_pages_, file, new CodeEditor(file, false));
  const auto whole = text->excerpt && find_whole_source ? find_whole_source(*text) : std::nullopt;
  page.is_excerpt = text->excerpt && !whole;
  page.is_excerpt ? show_excerpt(*page.editor, text->text)
                  : page.editor->set_text(whole.value_or(text->text));
  return &page;
}

void SourcePane::adopt(const std::string& file) { add_page(live_pages_, file, open_editor(file)); }

SourcePane::Page& SourcePane::add_page(std::map<std::string, Page>& pages, const std::string& file,
                                       CodeEditor* editor) {
  editor->on_chosen = [this, file, editor](uint32_t line) {
    is_ptx_file(file) ? choose_ptx(line, editor) : choose({file, line}, editor);
  };
  stack_->addWidget(editor);
  return pages[file] = {editor};
}

void SourcePane::match_page(Page& page, const std::string& file) {
  if (page.matched == shown_.report || page.is_excerpt) return;
  page.matched = shown_.report;
  // A PTX file, or one too long to list, is taken to be what was compiled unless something has been edited.
  const std::string_view assumed = is_stale_ && shown_.is_live ? std::string_view() : page.editor->text();
  const report::ListedFile* compiled = listed(file);
  const bool is_whole = compiled != nullptr && !compiled->excerpt;
  page.differs = !page.editor->take_origins_from(is_whole ? std::string_view(compiled->text) : assumed);
}

bool SourcePane::present(Shown shown) {
  if (shown == shown_) return false;
  const Shown before = std::exchange(shown_, std::move(shown));
  const bool differs = differs_beyond_cursor(before, shown_);
  if (differs) present_all_but_cursor(before);
  if (before.selection.cursor != shown_.selection.cursor) follow_cursor(true);
  return differs;
}

void SourcePane::present_all_but_cursor(const Shown& before) {
  const bool is_new = before.report != shown_.report || before.is_live != shown_.is_live;
  const bool is_editing = shown_.is_live && before.report && page_ != nullptr &&
                          (page_->editor->hasFocus() || is_ptx_file(file_));
  if (is_new) {
    page_ = nullptr;
    for (const auto& [file, page] : std::exchange(listed_pages_, {})) delete page.editor;
    fill_chooser();
  }
  if (is_new || before.against != shown_.against || before.baseline != shown_.baseline ||
      before.selection.kernel != shown_.selection.kernel) {
    read_report();
    show_page();
  } else if (costed_kernel(before) != kernel()) {
    read_notes();
    show_page();
  }
  if (is_choosing_) return;
  if (is_new && is_editing && page_ != nullptr) {  // the text must not scroll while the user types
    location_ = {file_, page_->editor->caret_origin()};
    mark_location(true, page_->editor);
  } else {
    follow_selection(is_new || before.selection != shown_.selection);
  }
}

Measure SourcePane::measure() const {
  return time_toggle_->isEnabled() && time_toggle_->isChecked() ? Measure::time : Measure::traffic;
}

void SourcePane::read_notes() {
  notes_.clear();
  ptx_notes_ = {};
  total_change_.clear();
  time_toggle_->setEnabled(shown_.report && report::has_time_by_line(*kernel()));
  if (!shown_.report) return;
  const Subject subject = shown_.subject();
  for (auto& [file, notes] : source_notes(subject, measure())) notes_[name_of(file)] = std::move(notes);
  ptx_notes_ = ptx_notes(subject);
  total_change_ = qt_text(total_change_text(subject, measure()));
}

void SourcePane::read_report() {
  read_notes();
  ptx_rows_ = {};
  if (shown_.report && shown_.report->listing) ptx_rows_ = ptx_rows_of(*shown_.report->listing, *kernel());
  ptx_->set_text(ptx_rows_.text, ptx_rows_.numbers);
}

void SourcePane::set_live_files(std::vector<std::string> files, std::vector<std::string> unsaved) {
  if (files == live_files_ && unsaved == unsaved_) return;
  live_files_ = std::move(files);
  unsaved_ = std::move(unsaved);
  const std::string before = file_;
  fill_chooser();
  if (file_ != before) show_page();
}

void SourcePane::forget_live_files() {
  page_ = nullptr;
  for (const auto& [file, page] : std::exchange(live_pages_, {})) delete page.editor;
  live_files_.clear();
  unsaved_.clear();
  problems_.clear();
  problem_summary_.clear();
  present({});
  fill_chooser();
  show_page();
}

void SourcePane::fill_chooser() {
  const std::vector<std::string> all = files();
  if (std::ranges::count(all, file_) == 0) file_ = all.empty() ? "" : all.front();
  chooser_->clear();
  for (const std::string& file : all) {
    const bool is_unsaved = shown_.is_live && std::ranges::count(unsaved_, file) != 0;
    chooser_->addItem(short_name_of(file, all) + (is_unsaved ? " • unsaved" : ""));
    chooser_->setItemData(chooser_->count() - 1, plain_tooltip(file), Qt::ToolTipRole);
    if (file == file_) chooser_->setCurrentIndex(chooser_->count() - 1);
  }
  chooser_->setEnabled(!all.empty());
  chooser_->setToolTip(plain_tooltip(file_));
}

void SourcePane::show_file(const std::string& file) {
  if (file == file_ || std::ranges::count(files(), file) == 0) return;
  file_ = file;
  fill_chooser();
  show_page();
  mark_location(false, nullptr);
  on_file_shown();
}

void SourcePane::show_page() {
  page_ = page_of(file_);
  const bool has_ptx = !ptx_rows_.text.empty();
  const bool is_ptx = page_ != nullptr && is_ptx_file(file_);
  if (page_ != nullptr) {
    match_page(*page_, file_);
    page_->editor->set_wraps(wrap_toggle_->isChecked());
    page_->editor->set_notes(is_ptx ? ptx_notes_ : notes_[file_]);
    stack_->setCurrentWidget(page_->editor);
  }
  ptx_->set_notes(ptx_notes_);
  const bool lacks_source =
      page_ == nullptr ||
      (is_ptx && has_ptx && (ptx_rows_.runs.empty() || std::ranges::all_of(files(), is_ptx_file)));
  absence_->setText(why_no_source(shown_.report.get(), has_ptx, !ptx_rows_.runs.empty()));
  absence_->setVisible(lacks_source);
  stack_->setVisible(page_ != nullptr);
  ptx_->setVisible(has_ptx && !is_ptx && (page_ == nullptr || ptx_toggle_->isChecked()));
  splitter_->setVisible(page_ != nullptr || has_ptx);
  absence_->setSizePolicy(QSizePolicy::Preferred,
                          splitter_->isHidden() ? QSizePolicy::Expanding : QSizePolicy::Preferred);
  ptx_toggle_->setEnabled(has_ptx && page_ != nullptr && !is_ptx);
  setFocusProxy(page_ != nullptr ? page_->editor : (has_ptx ? ptx_ : nullptr));
  follow_cursor(false);
  show_problems();
}

void SourcePane::set_stale(bool is_stale) {
  if (std::exchange(is_stale_, is_stale) != is_stale) show_footer();
}

void SourcePane::set_problems(std::map<SourcePosition, std::string> problems, const QString& summary) {
  problems_ = std::move(problems);
  problem_summary_ = summary;
  show_problems();
}

void SourcePane::show_problems() {
  std::map<uint32_t, std::string> own;
  for (const auto& [location, message] : problems_) {
    if (shown_.is_live && location.file == file_) own[location.line] = message;
  }
  if (page_ != nullptr) page_->editor->set_problems(own);
  show_footer();
}

void SourcePane::show_footer() {
  const bool is_stale =
      shown_.is_live && shown_.report && (is_stale_ || (page_ != nullptr && page_->differs));
  ptx_->set_stale(is_stale);
  if (page_ != nullptr) page_->editor->set_stale(is_stale);

  QString markup;
  if (shown_.is_live && !problem_summary_.isEmpty()) {
    markup = QString(problems_.empty() ? "<span style='color:%1'>%2</span> "
                                       : "<a href='#' style='color:%1'>%2</a> ")
                 .arg(tint_of(colour::kVermilion).name(), problem_summary_.toHtmlEscaped());
  }
  if (is_stale) {
    markup += swatch(on_screen(colour::kNeutral), "Costs are from before the edit");
  } else if (markup.isEmpty() && shown_.report && !splitter_->isHidden()) {
    const bool shows_time = measure() == Measure::time && page_ != nullptr && !is_ptx_file(file_);
    if (shows_time)
      markup = swatch(wash_of(colour::kSky, 0.6), "share of time") +
               swatch(wash_of(colour::kOrange, 0.8), "a fix saves");
    if (shows_time && !ptx_->isHidden()) markup += "PTX: ";
    if (!shows_time || !ptx_->isHidden()) {
      markup += swatch(wash_of(colour::kSky, 0.6), "global") +
                swatch(wash_of(colour::kPurple, 0.5), "shared") +
                swatch(wash_of(colour::kOrange, 0.8), "wasted");
    }
    if (shown_.subject().is_filtered_by_time()) markup += "<b>In the selected time range</b> &nbsp;";
    if (!total_change_.isEmpty()) markup += "<b>" + total_change_.toHtmlEscaped() + "</b> &nbsp;";
    if (page_ == nullptr || !live_pages_.contains(file_) || !shown_.is_live) markup += "Read-only";
    if (page_ != nullptr && page_->is_excerpt) markup += " · device code only";
  }
  footer_->setText(markup);
  footer_->setVisible(!splitter_->isHidden());
}

CodeEditor* SourcePane::current_editor() const {
  const bool was_in_ptx = ptx_->isAncestorOf(splitter_->focusWidget());
  if (!ptx_->isHidden() && (was_in_ptx || page_ == nullptr)) return ptx_;
  return page_ != nullptr ? page_->editor : nullptr;
}

void SourcePane::find_text() {
  if (CodeEditor* editor = current_editor()) find_bar_->open(*editor);
}

void SourcePane::find_again(int step) {
  if (CodeEditor* editor = current_editor()) find_bar_->step(*editor, step);
}

void SourcePane::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) show_footer();
  QWidget::changeEvent(event);
}

void SourcePane::resizeEvent(QResizeEvent* /*event*/) {
  constexpr int kSideBySideWidth = 860;
  const Qt::Orientation wanted = width() >= kSideBySideWidth ? Qt::Horizontal : Qt::Vertical;
  if (splitter_->orientation() == wanted) return;
  splitter_->setOrientation(wanted);
  splitter_->setSizes({5500, 4500});
}

}  // namespace warpglass::views
