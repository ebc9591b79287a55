#pragma once

#include <QList>
#include <QString>
#include <filesystem>

namespace warpglass::ui {

/// Newest first. Their existence is not checked, since a drive may be slow or unmounted.
QList<std::filesystem::path> recent_files();
void add_recent_file(const std::filesystem::path& path);
void forget_recent_files();

/// The file's folder, short enough for a menu, with ~ for the home folder.
QString folder_text(const std::filesystem::path& file);

}  // namespace warpglass::ui
