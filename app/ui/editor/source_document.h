#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "app/ui/editor/recovery_copy.h"

namespace warpglass::views {
class CodeEditor;
}

namespace warpglass::ui {

inline constexpr uint64_t kMaxEditedBytes = 16 << 20;

/// A source file in an editor: the text on disk, the edited text, and the copy for crash recovery.
class SourceDocument {
 public:
  /// Throws InputError. A pane must take ownership of the editor, and keep it alive for every call except the
  /// destructor.
  explicit SourceDocument(const std::string& file);

  views::CodeEditor& editor() const { return *editor_; }
  const std::filesystem::path& path() const { return path_; }  ///< Where it is saved.
  QString name() const;

  bool is_unsaved() const;
  bool is_read_only() const;
  bool was_saved_elsewhere() const { return path_ != original_; }

  /// The file changed on disk while it had unsaved edits, and the user has not chosen a version.
  bool has_conflict() const { return has_conflict_; }

  /// Loads a change on disk, unless there are unsaved edits.
  void check_disk();

  /// Ends a conflict: the next save replaces the file.
  void keep_edits() { has_conflict_ = false; }

  /// Restores the text on disk, as an edit that can be undone.
  void revert();

  /// Writes nothing and returns false while there is a conflict. Throws InputError.
  bool save();
  void save_as(const std::filesystem::path& target);

  /// Brings the recovery copy up to date, or removes it if all is saved. Throws InputError.
  void keep_recovery_copy();

  /// Edits that an earlier window left unsaved; null if there are none.
  const RecoveryCopy* recoverable() const { return abandoned_.empty() ? nullptr : &abandoned_.front(); }
  void recover();  ///< Throws InputError.
  void discard_recoverable();

 private:
  std::string_view saved_text() const;

  std::filesystem::path original_;
  std::filesystem::path path_;
  std::string on_disk_;
  bool has_conflict_ = false;
  RecoveryCopy copy_;
  std::vector<RecoveryCopy> abandoned_;
  views::CodeEditor* editor_ = nullptr;
};

}  // namespace warpglass::ui
