#pragma once

#include <QList>
#include <QString>
#include <filesystem>

namespace warpglass::ui {

/// The newest first. They are not looked for, since one may be on a drive that is slow or absent.
QList<std::filesystem::path> recent_files();
void add_recent_file(const std::filesystem::path& path);
void forget_recent_files();

/// The file's folder, short enough for a menu, with ~ for the home folder.
QString folder_text(const std::filesystem::path& file);

}  // namespace warpglass::ui
