#pragma once

#include <QWidget>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "views/selection/selection.h"
#include "views/source/line_notes.h"
#include "views/source/notice_bar.h"
#include "views/source/ptx_rows.h"

class QComboBox;
class QHBoxLayout;
class QLabel;
class QSplitter;
class QStackedWidget;

namespace warpglass::views {

class CodeEditor;
class FindBar;

struct SourcePosition {
  std::string file;
  uint32_t line = 0;

  auto operator<=>(const SourcePosition&) const = default;
};

/// Shows source and PTX, linked to each other and to the selection. The text comes from the report's listing,
/// or from the owner's editors while the pane is live.
class SourcePane : public QWidget {
 public:
  struct Shown {
    std::shared_ptr<const report::Report> report;  ///< May be null.
    std::shared_ptr<const report::Report> against;
    Selection selection;
    bool is_live = false;
    Baseline baseline = Baseline::neither;
    std::shared_ptr<const report::Detail> detail;

    Subject subject() const { return {*report, selection, against.get(), baseline, detail.get()}; }
    bool operator==(const Shown&) const = default;
  };

  SourcePane();

  /// Returns whether it differs from what was shown, in more than the time cursor.
  bool present(Shown shown);

  /// What the chooser offers while the pane is live. Those in `unsaved` are marked.
  void set_live_files(std::vector<std::string> files, std::vector<std::string> unsaved);
  void forget_live_files();
  void adopt(const std::string& file);  ///< Takes a live file's editor before it is shown.
  void show_file(const std::string& file);
  const std::string& shown_file() const { return file_; }

  /// Something was edited since the report was made.
  void set_stale(bool is_stale);

  /// Compile errors, by their locations in the live files. `summary` is empty if there are none.
  void set_problems(std::map<SourcePosition, std::string> problems, const QString& summary);

  void set_notice(Notice notice) { notice_->set(std::move(notice)); }

  /// Puts a button beside the chooser.
  void add_tool(QAction* action);
  QAction* ptx_toggle() const { return ptx_toggle_; }
  QAction* time_toggle() const { return time_toggle_; }
  QAction* wrap_toggle() const { return wrap_toggle_; }

  /// The visible editor that last had the focus, or null.
  CodeEditor* current_editor() const;
  void find_text();
  void find_again(int step);

  /// Maps a file name in a report to its name among the live files.
  std::function<std::string(const std::string&)> live_name_of;

  /// Makes a live file's editor, which the pane then owns; null if the file cannot be read.
  std::function<CodeEditor*(const std::string&)> open_editor;

  /// The whole text of a file of which a stored report has an excerpt, if this machine has it. May be empty.
  std::function<std::optional<std::string>(const report::ListedFile&)> find_whole_source;

  /// The user selected a line, a call or both.
  std::function<void(const Pick&)> on_line_chosen;
  std::function<void()> on_file_shown;

 protected:
  void changeEvent(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  struct Page {
    CodeEditor* editor = nullptr;
    std::shared_ptr<const report::Report> matched;  ///< The report that the editor's origins refer to.
    bool differs = false;                           ///< The text differs from that report's.
    bool is_excerpt = false;
  };

  const report::Kernel* kernel() const;
  std::string name_of(const std::string& reported) const;
  const report::ListedFile* listed(const std::string& file) const;
  std::vector<std::string> files() const;
  Page* page_of(const std::string& file);
  Page& add_page(std::map<std::string, Page>& pages, const std::string& file, CodeEditor* editor);
  void match_page(Page& page, const std::string& file);
  Measure measure() const;
  void read_notes();
  void read_report();
  void follow_cursor(bool changes_file);
  void fill_chooser();
  void show_page();
  void show_problems();
  void present_all_but_cursor(const Shown& before);
  void show_footer();
  void follow_selection(bool reveals);
  void choose(SourcePosition location, const CodeEditor* from);
  void choose_ptx(uint32_t ptx_line, const CodeEditor* from);
  void mark_location(bool reveals, const CodeEditor* from);

  Shown shown_;
  std::map<std::string, LineNotes> notes_;  ///< By the names in the chooser.
  LineNotes ptx_notes_;
  PtxRows ptx_rows_;
  QString total_change_;
  SourcePosition location_;  ///< The chosen line, which may have no entry in Kernel::lines.
  bool is_choosing_ = false;
  bool is_stale_ = false;

  std::string file_;
  std::vector<std::string> live_files_;
  std::vector<std::string> unsaved_;
  std::map<std::string, Page> live_pages_;
  std::map<std::string, Page> listed_pages_;
  Page* page_ = nullptr;
  std::map<SourcePosition, std::string> problems_;
  QString problem_summary_;

  QHBoxLayout* tools_;
  QComboBox* chooser_;
  QAction* ptx_toggle_;
  QAction* time_toggle_;
  QAction* wrap_toggle_;
  NoticeBar* notice_;
  QSplitter* splitter_;
  QStackedWidget* stack_;
  QLabel* absence_;
  CodeEditor* ptx_;
  FindBar* find_bar_;
  QLabel* footer_;
};

}  // namespace warpglass::views
