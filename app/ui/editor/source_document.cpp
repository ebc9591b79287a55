#include "app/ui/editor/source_document.h"

#include <fmt/core.h>

#include <QFileInfo>
#include <QSaveFile>

#include "core/base/errors.h"
#include "core/base/files.h"
#include "views/plot/qt_text.h"
#include "views/source/code_editor.h"

namespace warpglass::ui {
namespace {

std::string read_to_edit(const std::filesystem::path& path) {
  std::string bytes = read_file(path, kMaxEditedBytes);
  if (bytes.find('\0') != std::string::npos) throw InputError(path.string() + " is not UTF-8 text");
  return bytes;
}

}  // namespace

SourceDocument::SourceDocument(const std::string& file)
    : original_(file),
      path_(file),
      on_disk_(read_to_edit(file)),
      copy_(file),
      abandoned_(RecoveryCopy::abandoned(file)) {
  while (!abandoned_.empty() && abandoned_.front().read() == saved_text()) discard_recoverable();
  editor_ = new views::CodeEditor(file, true);
  editor_->set_text(saved_text());
}

QString SourceDocument::name() const { return views::qt_text(path_.filename().string()); }

std::string_view SourceDocument::saved_text() const {
  return std::string_view(on_disk_).substr(
      on_disk_.starts_with(kUtf8ByteOrderMark) ? kUtf8ByteOrderMark.size() : 0);
}

bool SourceDocument::is_unsaved() const { return editor_->text() != saved_text(); }

// Root may write any file, but a file with no write permission bits still counts as read-only.
bool SourceDocument::is_read_only() const {
  const QFileInfo file(path_);
  const auto any_writer = QFile::WriteOwner | QFile::WriteGroup | QFile::WriteOther;
  return file.exists() && (!file.isWritable() || !(file.permissions() & any_writer));
}

void SourceDocument::check_disk() {
  std::string bytes;
  try {
    bytes = read_file(path_, kMaxEditedBytes);
  } catch (const InputError&) {
    std::error_code error;
    // An unreadable file cannot be compared, so only Save as may replace it. A missing file is recreated.
    has_conflict_ |= is_unsaved() && std::filesystem::exists(path_, error);
    return;
  }
  if (bytes == on_disk_) return;
  const bool had_edits = is_unsaved();
  on_disk_ = std::move(bytes);
  has_conflict_ = had_edits && is_unsaved();
  if (!had_edits) revert();
}

void SourceDocument::revert() {
  has_conflict_ = false;
  editor_->replace_text(saved_text());
  copy_.remove();
}

bool SourceDocument::save() {
  check_disk();
  if (has_conflict_) return false;
  save_as(path_);
  return true;
}

void SourceDocument::save_as(const std::filesystem::path& target) {
  std::string bytes(on_disk_.starts_with(kUtf8ByteOrderMark) ? kUtf8ByteOrderMark : "");
  bytes += editor_->text();
  QSaveFile file(QFile::decodeName(target.c_str()));  // atomic; follows links and keeps permissions
  if (!file.open(QIODevice::WriteOnly) || file.write(bytes.data(), std::ssize(bytes)) < 0 || !file.commit())
    throw InputError(fmt::format("cannot write {}: {}", target.string(), file.errorString().toStdString()));
  path_ = target;
  on_disk_ = std::move(bytes);
  has_conflict_ = false;
  copy_.remove();
}

void SourceDocument::keep_recovery_copy() { is_unsaved() ? copy_.write(editor_->text()) : copy_.remove(); }

void SourceDocument::recover() {
  editor_->replace_text(abandoned_.front().read());
  keep_recovery_copy();
  discard_recoverable();
}

void SourceDocument::discard_recoverable() {
  abandoned_.front().remove();
  abandoned_.erase(abandoned_.begin());
}

}  // namespace warpglass::ui
