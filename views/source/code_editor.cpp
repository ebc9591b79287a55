#include "views/source/code_editor.h"

#include <Qsci/qscicommandset.h>
#include <Qsci/qsciscintilla.h>

#include <QBoxLayout>
#include <QHelpEvent>
#include <algorithm>

#include "views/plot/qt_text.h"
#include "views/plot/theme.h"
#include "views/source/cost_margin.h"
#include "views/source/syntax.h"

namespace warpglass::views {
namespace {

using Scintilla = QsciScintillaBase;

enum LineMarker { related_marker, chosen_marker, cursor_marker, problem_marker };  // the later one wins

std::vector<std::string_view> rows_in(std::string_view text) {
  std::vector<std::string_view> rows;
  while (!text.empty()) {
    std::string_view& row = rows.emplace_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(row.size() + 1, text.size()));
    if (row.ends_with('\r')) row.remove_suffix(1);
  }
  return rows;
}

/// The lengths of the common prefix of two sequences, and of the common suffix of what remains.
std::pair<size_t, size_t> shared_ends(const auto& a, const auto& b) {
  const size_t head = std::ranges::mismatch(a, b).in1 - a.begin();
  const size_t tail =
      std::mismatch(a.rbegin(), a.rend() - head, b.rbegin(), b.rend() - head).first - a.rbegin();
  return {head, tail};
}

/// Scintilla does not wrap annotations.
QByteArray wrapped_to(const std::string& message, qsizetype columns) {
  QString text = qt_text(message);
  for (qsizetype start = 0; text.size() - start > columns;) {
    qsizetype end = text.indexOf('\n', start);
    if (end < 0 || end > start + columns) end = text.lastIndexOf(' ', start + columns);
    if (end < start) end = text.indexOf(' ', start);
    if (end < 0) break;
    text[end] = '\n';
    start = end + 1;
  }
  return text.toUtf8();
}

}  // namespace

CodeEditor::CodeEditor(const std::string& file, bool is_editable)
    : editor_(new QsciScintilla), language_(language_of(file)), margin_(new CostMargin(*editor_, origins_)) {
  editor_->setUtf8(true);
  editor_->setReadOnly(!is_editable);
  editor_->setFrameShape(QFrame::NoFrame);
  editor_->setAccessibleName(language_ == Language::ptx ? "PTX" : "Source");
  editor_->setAutoIndent(true);
  editor_->setIndentationWidth(2);
  editor_->setTabWidth(4);
  editor_->setMarginWidth(1, 0);
  editor_->setWrapIndentMode(QsciScintilla::WrapIndentIndented);
  editor_->setAnnotationDisplay(QsciScintilla::AnnotationStandard);
  editor_->setScrollWidth(1);
  editor_->setScrollWidthTracking(true);
  editor_->setAcceptDrops(false);  // the window handles dropped files
  editor_->viewport()->setAcceptDrops(false);
  editor_->viewport()->installEventFilter(this);
  send(*editor_, Scintilla::SCI_SETMARGINLEFT, 0, 4);
  send(*editor_, Scintilla::SCI_SETEXTRAASCENT, 1);
  send(*editor_, Scintilla::SCI_SETEXTRADESCENT, 1);
  send(*editor_, Scintilla::SCI_SETMODEVENTMASK, Scintilla::SC_MOD_INSERTTEXT | Scintilla::SC_MOD_DELETETEXT);
  for (const LineMarker marker : {related_marker, chosen_marker, cursor_marker, problem_marker})
    send(*editor_, Scintilla::SCI_MARKERDEFINE, marker, Scintilla::SC_MARK_BACKGROUND);
  set_language(*editor_, language_);
  set_up_keys();
  apply_colours();

  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(margin_);
  layout->addWidget(editor_);
  setFocusProxy(editor_);

  margin_->on_clicked = [this](size_t row) {
    send(*editor_, Scintilla::SCI_GOTOLINE, row);
    editor_->setFocus();
    report_caret();
  };
  connect(editor_, &Scintilla::SCN_MODIFIED, this,
          [this](int position, int, const char*, int, int rows_added) { follow_edit(position, rows_added); });
  connect(editor_, &Scintilla::SCN_PAINTED, this, [this] { was_caret_in_view_ = is_in_view(caret_row()); });
  // Queued, since Scintilla signals this while it paints.
  connect(
      editor_, &QsciScintilla::cursorPositionChanged, this,
      [this] {
        if (caret_row() != reported_row_) report_caret();
      },
      Qt::QueuedConnection);
}

// Unbinds the keys that Scintilla would otherwise take from the window's menus.
void CodeEditor::set_up_keys() {
  QsciCommandSet& commands = *editor_->standardCommands();
  for (const QsciCommand::Command command :
       {QsciCommand::Cancel, QsciCommand::SelectionDuplicate, QsciCommand::LineCut, QsciCommand::LineCopy,
        QsciCommand::LineTranspose, QsciCommand::SelectionLowerCase, QsciCommand::SelectionUpperCase,
        QsciCommand::WordPartLeft, QsciCommand::WordPartLeftExtend}) {
    commands.find(command)->setKey(0);
  }
  commands.find(QsciCommand::Redo)->setKey((Qt::CTRL | Qt::SHIFT | Qt::Key_Z).toCombined());
  commands.find(QsciCommand::Redo)->setAlternateKey((Qt::CTRL | Qt::Key_Y).toCombined());
}

void CodeEditor::apply_colours() {
  colour_styles(*editor_, language_);
  editor_->setCaretForegroundColor(on_screen(colour::kInk));
  editor_->setSelectionBackgroundColor(wash_of(colour::kSky, 0.45));
  editor_->resetSelectionForegroundColor();
  editor_->SendScintilla(Scintilla::SCI_MARKERSETBACK, related_marker, wash_of(colour::kOrange, 0.16));
  editor_->SendScintilla(Scintilla::SCI_MARKERSETBACK, chosen_marker, wash_of(colour::kSky, 0.18));
  editor_->SendScintilla(Scintilla::SCI_MARKERSETBACK, cursor_marker, wash_of(colour::kGreen, 0.3));
  editor_->SendScintilla(Scintilla::SCI_MARKERSETBACK, problem_marker, wash_of(colour::kVermilion, 0.2));
}

void CodeEditor::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange) apply_colours();
  QWidget::changeEvent(event);
}

bool CodeEditor::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::MouseButtonRelease) report_caret();
  // A wider margin may rewrap the lines, and a hidden editor does not know its size.
  if ((event->type() == QEvent::Resize || event->type() == QEvent::Show) && was_caret_in_view_)
    QMetaObject::invokeMethod(this, [this] { bring_into_view(caret_row()); }, Qt::QueuedConnection);
  if (event->type() != QEvent::ToolTip || !editor_->isReadOnly())
    return false;  // it would hide what is typed
  const auto& help = static_cast<const QHelpEvent&>(*event);
  margin_->explain(help.y(), help.globalPos());
  return true;
}

std::string_view CodeEditor::text() const {
  return {static_cast<const char*>(editor_->SendScintillaPtrResult(Scintilla::SCI_GETCHARACTERPOINTER)),
          static_cast<size_t>(editor_->length())};
}

void CodeEditor::set_wraps(bool wraps) {
  if (std::exchange(wraps_, wraps) != wraps) apply_wrapping(editor_->length());
}

void CodeEditor::apply_wrapping(size_t bytes) {
  constexpr size_t kMaxWrappedBytes = 256 << 10;  // wrapping lays out every line
  const bool wraps = wraps_ && language_ != Language::ptx && bytes <= kMaxWrappedBytes;
  editor_->setWrapMode(wraps ? QsciScintilla::WrapWhitespace : QsciScintilla::WrapNone);
}

void CodeEditor::set_text(std::string_view text, std::vector<uint32_t> numbers) {
  if (text != this->text()) {
    const bool is_read_only = editor_->isReadOnly();
    apply_wrapping(text.size());
    is_loading_ = true;
    // While annotations are displayed, Scintilla wraps every new line at once.
    editor_->setAnnotationDisplay(QsciScintilla::AnnotationHidden);
    send(*editor_, Scintilla::SCI_SETREADONLY, 0);
    send(*editor_, Scintilla::SCI_SETUNDOCOLLECTION, 0);
    send(*editor_, Scintilla::SCI_CLEARALL);
    send_text(*editor_, Scintilla::SCI_APPENDTEXT, text.size(), text.data());
    send(*editor_, Scintilla::SCI_EMPTYUNDOBUFFER);
    send(*editor_, Scintilla::SCI_SETUNDOCOLLECTION, 1);
    send(*editor_, Scintilla::SCI_SETREADONLY, is_read_only ? 1 : 0);
    editor_->setAnnotationDisplay(QsciScintilla::AnnotationStandard);
    is_loading_ = false;
    reported_row_ = 0;
    editor_->setScrollWidth(1);
  }
  const std::string_view first_row = text.substr(0, text.find('\n'));
  editor_->setEolMode(first_row.ends_with('\r') ? QsciScintilla::EolWindows : QsciScintilla::EolUnix);
  const bool uses_tabs = text.find("\n\t") != std::string_view::npos;
  editor_->setIndentationsUseTabs(uses_tabs);
  editor_->setIndentationWidth(uses_tabs ? 0 : 2);
  margin_->numbers_by_origin = !numbers.empty();
  origins_ = std::move(numbers);
  origins_.resize(editor_->lines());
  margin_->fit_width();
}

void CodeEditor::replace_text(std::string_view text) {
  const std::string_view old = this->text();
  auto [head, tail] = shared_ends(old, text);
  // Whole lines, so that no character or CRLF is split.
  while (head > 0 && old[head - 1] != '\n') --head;
  while (tail > 0 && (tail == old.size() || old[old.size() - tail - 1] != '\n')) --tail;
  if (old == text) return;
  send(*editor_, Scintilla::SCI_SETTARGETRANGE, head, static_cast<long>(old.size() - tail));
  const std::string middle(text.substr(head, text.size() - head - tail));
  send_text(*editor_, Scintilla::SCI_REPLACETARGET, middle.size(), middle.c_str());
  reported_row_ = caret_row();
}

void CodeEditor::follow_edit(long position, int rows_added) {
  if (is_loading_) return;
  if (rows_added != 0) {
    const long row = send(*editor_, Scintilla::SCI_LINEFROMPOSITION, position);
    const bool is_at_start = send(*editor_, Scintilla::SCI_POSITIONFROMLINE, row) == position;
    const auto at = origins_.begin() + std::min(row + (is_at_start ? 0 : 1), std::ssize(origins_));
    if (rows_added > 0) {
      origins_.insert(at, rows_added, 0);
    } else {
      origins_.erase(at, at + std::min<long>(-rows_added, origins_.end() - at));
    }
    origins_.resize(editor_->lines());
    margin_->fit_width();
  }
  if (on_edit) on_edit();
}

bool CodeEditor::take_origins_from(std::string_view compiled) {
  const std::vector<std::string_view> before = rows_in(compiled);
  const std::vector<std::string_view> now = rows_in(text());
  const auto [head, tail] = shared_ends(before, now);
  origins_.assign(std::max<size_t>(editor_->lines(), now.size()), 0);
  for (size_t row = 0; row < now.size(); ++row) {
    if (row < head || before.size() == now.size()) {
      origins_[row] = row + 1;
    } else if (row >= now.size() - tail) {
      origins_[row] = row + 1 + before.size() - now.size();
    }
  }
  margin_->update();
  return head == before.size() && head == now.size();
}

void CodeEditor::set_notes(LineNotes notes) { margin_->set_notes(std::move(notes)); }
void CodeEditor::set_stale(bool is_stale) { margin_->set_stale(is_stale); }

void CodeEditor::highlight(const std::set<uint32_t>& chosen, const std::set<uint32_t>& related) {
  constexpr int kMaxMarked = 20'000;
  send(*editor_, Scintilla::SCI_MARKERDELETEALL, chosen_marker);
  send(*editor_, Scintilla::SCI_MARKERDELETEALL, related_marker);
  int marked = 0;
  for (size_t row = 0; row < origins_.size() && marked < kMaxMarked; ++row) {
    const bool is_chosen = chosen.contains(origins_[row]);
    if (origins_[row] == 0 || !(is_chosen || related.contains(origins_[row]))) continue;
    send(*editor_, Scintilla::SCI_MARKERADD, row, is_chosen ? chosen_marker : related_marker);
    ++marked;
  }
}

void CodeEditor::mark_cursor(const std::set<uint32_t>& origins) {
  send(*editor_, Scintilla::SCI_MARKERDELETEALL, cursor_marker);
  bool is_first = true;
  for (size_t row = 0; row < origins_.size(); ++row) {
    if (origins_[row] == 0 || !origins.contains(origins_[row])) continue;
    send(*editor_, Scintilla::SCI_MARKERADD, row, cursor_marker);
    if (std::exchange(is_first, false) && isVisible()) bring_into_view(row);
  }
}

std::vector<uint32_t> CodeEditor::marked_origins(int marker) const {
  std::vector<uint32_t> marked;
  for (int row = 0; (row = editor_->markerFindNext(row, 1U << marker)) >= 0; ++row)
    marked.push_back(origins_.at(row));
  return marked;
}

std::vector<uint32_t> CodeEditor::chosen_origins() const { return marked_origins(chosen_marker); }
std::vector<uint32_t> CodeEditor::cursor_origins() const { return marked_origins(cursor_marker); }

void CodeEditor::go_to_origin(uint32_t origin) {
  const auto found = std::ranges::find(origins_, origin);
  if (origin != 0 && found != origins_.end()) go_to_line(found - origins_.begin() + 1);
}

bool CodeEditor::is_in_view(size_t row) const {
  const long below_top = send(*editor_, Scintilla::SCI_VISIBLEFROMDOCLINE, row) - editor_->firstVisibleLine();
  return below_top >= 0 && below_top < send(*editor_, Scintilla::SCI_LINESONSCREEN);
}

void CodeEditor::bring_into_view(size_t row) {
  if (is_in_view(row)) return;
  send(*editor_, Scintilla::SCI_ENSUREVISIBLE, row);  // wraps the lines above it
  const long above = send(*editor_, Scintilla::SCI_LINESONSCREEN) / 3;
  send(*editor_, Scintilla::SCI_SETFIRSTVISIBLELINE,
       std::max(0L, send(*editor_, Scintilla::SCI_VISIBLEFROMDOCLINE, row) - above));
}

void CodeEditor::go_to_line(uint32_t line) {
  const size_t row = std::clamp<size_t>(line, 1, origins_.size()) - 1;
  if (isVisible()) bring_into_view(row);
  was_caret_in_view_ = true;
  if (row != caret_row())
    send(*editor_, Scintilla::SCI_SETEMPTYSELECTION,
         send(*editor_, Scintilla::SCI_GETLINEINDENTPOSITION, row));
  reported_row_ = row;
}

void CodeEditor::set_problems(const std::map<uint32_t, std::string>& messages) {
  send(*editor_, Scintilla::SCI_ANNOTATIONCLEARALL);
  send(*editor_, Scintilla::SCI_MARKERDELETEALL, problem_marker);
  const long letter = std::max(1L, send_text(*editor_, Scintilla::SCI_TEXTWIDTH, kProblemStyle, "m"));
  for (const auto& [line, message] : messages) {
    const size_t row = std::clamp<size_t>(line, 1, origins_.size()) - 1;
    send(*editor_, Scintilla::SCI_MARKERADD, row, problem_marker);
    send_text(*editor_, Scintilla::SCI_ANNOTATIONSETTEXT, row,
              wrapped_to(message, std::max(30L, editor_->viewport()->width() / letter - 3)).constData());
    send(*editor_, Scintilla::SCI_ANNOTATIONSETSTYLE, row, kProblemStyle);
  }
}

bool CodeEditor::find_text(const QString& wanted, int step) {
  const QByteArray bytes = wanted.toUtf8();
  const auto search = [&](long from, long to) {
    send(*editor_, Scintilla::SCI_SETTARGETRANGE, from, to);
    return send_text(*editor_, Scintilla::SCI_SEARCHINTARGET, bytes.size(), bytes.constData()) >= 0;
  };
  const long start =
      send(*editor_, step > 0 ? Scintilla::SCI_GETSELECTIONEND : Scintilla::SCI_GETSELECTIONSTART);
  const long limit = step < 0 ? 0 : editor_->length();
  if (!search(start, limit) && !search(editor_->length() - limit, limit)) return false;
  const long found = send(*editor_, Scintilla::SCI_GETTARGETSTART);
  go_to_line(send(*editor_, Scintilla::SCI_LINEFROMPOSITION, found) + 1);
  send(*editor_, Scintilla::SCI_SETSEL, found, send(*editor_, Scintilla::SCI_GETTARGETEND));
  report_caret();
  return true;
}

QString CodeEditor::selected_text() const { return editor_->selectedText(); }

size_t CodeEditor::caret_row() const {
  const long row =
      send(*editor_, Scintilla::SCI_LINEFROMPOSITION, send(*editor_, Scintilla::SCI_GETCURRENTPOS));
  return std::min<size_t>(row, origins_.size() - 1);
}

uint32_t CodeEditor::caret_origin() const { return origins_[caret_row()]; }

const LineNote* CodeEditor::note_at_line(uint32_t line) const { return margin_->note_at(line - 1); }

void CodeEditor::report_caret() {
  reported_row_ = caret_row();
  if (on_chosen) on_chosen(origins_[reported_row_]);
}

}  // namespace warpglass::views
