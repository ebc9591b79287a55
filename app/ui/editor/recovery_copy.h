#pragma once

#include <QFile>
#include <QString>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass::ui {

/// A copy of unsaved text in the user's data folder. It is locked while its window is open, and stays on disk
/// until remove() is called.
class RecoveryCopy {
 public:
  /// Nothing is written until write() is called.
  explicit RecoveryCopy(const std::string& file);

  /// The copies of that file that no window has locked, newest first.
  static std::vector<RecoveryCopy> abandoned(const std::string& file);

  /// These throw InputError.
  void write(std::string_view text);
  std::string read() const;

  void remove();
  QString time_written() const;

 private:
  RecoveryCopy() = default;
  bool lock();

  QString path_;
  std::unique_ptr<QFile> lock_;
};

}  // namespace warpglass::ui
