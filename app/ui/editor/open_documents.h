#pragma once

#include <QTimer>
#include <functional>
#include <map>

#include "app/ui/editor/source_document.h"
#include "core/compile/source.h"
#include "views/source/notice_bar.h"

namespace warpglass::ui {

class Workbench;

/// The source files that are in editors, by their compile::unsaved_file_key, and all that keeps their edits
/// safe.
class OpenDocuments {
 public:
  explicit OpenDocuments(Workbench& bench);
  ~OpenDocuments() { close_all(); }
  OpenDocuments(const OpenDocuments&) = delete;
  OpenDocuments& operator=(const OpenDocuments&) = delete;

  /// Null if it cannot be edited, and `refusal_of` then says why.
  SourceDocument* open(const std::string& file);
  SourceDocument* find(const std::string& file);
  QString refusal_of(const std::string& file) const;

  /// Unsaved edits stay in their recovery copies.
  void close_all();

  std::vector<std::string> files() const;
  std::vector<std::string> unsaved() const;

  /// The texts that differ from the files that the compiler would read.
  compile::UnsavedFiles unsaved_files() const;

  /// Returns whether all is saved. If not, an error, a notice or a dialog says what is in the way.
  bool save_all();
  void ask_to_save_as(const std::string& file);

  /// Asks whether to save or to discard what is unsaved.
  bool may_close();

  /// A choice that waits for the user: a conflict, or edits to recover.
  views::Notice question();

  std::function<void(const std::string& file)> on_edit;
  std::function<void(const std::string& file)> on_saved;
  std::function<void()> on_answer;

 private:
  void keep_recovery_copies();

  Workbench& bench_;
  std::map<std::string, SourceDocument> documents_;
  std::map<std::string, QString> refusals_;
  QTimer copying_;
  bool has_copy_failed_ = false;
};

}  // namespace warpglass::ui
