#pragma once

#include <QFile>
#include <QString>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass::ui {

/// Unsaved text in the user's data folder. It is locked while its window lives, and stays until it is
/// removed.
class RecoveryCopy {
 public:
  /// A new one for that source file. Nothing is written yet.
  explicit RecoveryCopy(const std::string& file);

  /// Those of that file that no window holds, the newest first.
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
