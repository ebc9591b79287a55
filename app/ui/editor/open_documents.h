#pragma once

#include <QTimer>
#include <functional>
#include <map>

#include "app/ui/editor/source_document.h"
#include "core/compile/source.h"
#include "views/source/notice_bar.h"

namespace warpglass::ui {

class Workbench;

/// The source files that are open in editors, keyed by compile::unsaved_file_key. It saves and recovers their
/// edits.
class OpenDocuments {
 public:
  explicit OpenDocuments(Workbench& bench);
  ~OpenDocuments() { close_all(); }
  OpenDocuments(const OpenDocuments&) = delete;
  OpenDocuments& operator=(const OpenDocuments&) = delete;

  /// Returns null if the file cannot be edited; `open_error` then gives the reason.
  SourceDocument* open(const std::string& file);
  SourceDocument* find(const std::string& file);
  QString open_error(const std::string& file) const;

  /// Unsaved edits stay in their recovery copies.
  void close_all();

  std::vector<std::string> files() const;
  std::vector<std::string> unsaved() const;

  /// The texts that differ from the files that the compiler would read.
  compile::UnsavedFiles unsaved_files() const;

  /// Returns whether every file was saved. If not, an error, a notice or a dialog gives the reason.
  bool save_all();
  void ask_to_save_as(const std::string& file);

  /// Asks whether to save or discard the unsaved edits.
  bool may_close();

  /// A pending question for the user about a conflict or about edits to recover.
  views::Notice question();

  std::function<void(const std::string& file)> on_edit;
  std::function<void(const std::string& file)> on_saved;
  std::function<void()> on_answer;

 private:
  void keep_recovery_copies();

  Workbench& bench_;
  std::map<std::string, SourceDocument> documents_;
  std::map<std::string, QString> open_errors_;
  QTimer copying_;
  bool has_copy_failed_ = false;
};

}  // namespace warpglass::ui
