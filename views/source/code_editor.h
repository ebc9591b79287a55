#pragma once

#include <QWidget>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "views/source/line_notes.h"

class QsciScintilla;

namespace warpglass::views {

class CostMargin;
enum class Language;

/// Syntax-highlighted text with a cost margin. It preserves bytes, whatever their encoding and line endings.
/// Each row has an origin: its line number in the report, which follows the row through edits.
class CodeEditor : public QWidget {
 public:
  /// The extension of `file` picks the language.
  CodeEditor(const std::string& file, bool is_editable);

  /// Valid until the text changes.
  std::string_view text() const;

  /// Clears the undo history. `numbers` are the rows' origins, which are shown instead of row numbers.
  void set_text(std::string_view text, std::vector<uint32_t> numbers = {});

  /// Replaces only the part that differs, as an edit that can be undone.
  void replace_text(std::string_view text);

  /// Sets each row's origin to its line in the text that a report was made from. Rows from the first
  /// difference to the last get no origin. Returns whether the texts are equal, ignoring line endings.
  bool take_origins_from(std::string_view compiled);

  void set_notes(LineNotes notes);
  void set_stale(bool is_stale);

  /// The sets hold origins.
  void highlight(const std::set<uint32_t>& chosen, const std::set<uint32_t>& related = {});

  /// Marks the rows with those origins as the time cursor's, and scrolls to the first. The caret stays.
  void mark_cursor(const std::set<uint32_t>& origins);
  std::vector<uint32_t> cursor_origins() const;

  /// PTX and very long texts are never wrapped.
  void set_wraps(bool wraps);

  /// Puts the caret on the first row with that origin, and scrolls it into view.
  void go_to_origin(uint32_t origin);
  void go_to_line(uint32_t line);

  /// Messages to show below lines, which count from 1 in the present text.
  void set_problems(const std::map<uint32_t, std::string>& messages);

  /// Selects the next match in any letter case, wrapping round. 0 may keep the present match; -1 goes back.
  bool find_text(const QString& wanted, int step);
  QString selected_text() const;

  uint32_t caret_origin() const;
  const LineNote* note_at_line(uint32_t line) const;
  std::vector<uint32_t> chosen_origins() const;

  std::function<void(uint32_t origin)> on_chosen;  ///< The user clicked a row, or moved the caret to it.
  std::function<void()> on_edit;

 protected:
  void changeEvent(QEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void set_up_keys();
  void apply_colours();
  void apply_wrapping(size_t bytes);
  std::vector<uint32_t> marked_origins(int marker) const;
  void follow_edit(long position, int rows_added);
  size_t caret_row() const;
  bool is_in_view(size_t row) const;
  void bring_into_view(size_t row);
  void report_caret();

  QsciScintilla* editor_;
  Language language_;
  std::vector<uint32_t> origins_ = {0};
  CostMargin* margin_;
  size_t reported_row_ = 0;
  bool was_caret_in_view_ = false;
  bool is_loading_ = false;
  bool wraps_ = false;
};

}  // namespace warpglass::views
