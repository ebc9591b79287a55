#pragma once

#include <QStringList>
#include <filesystem>
#include <functional>

class QWidget;

namespace warpglass::ui {

using UsePath = std::function<void(const std::filesystem::path&)>;

std::filesystem::path path_of(const QString& name);
QString file_name_of(const std::filesystem::path& file);

// These return at once. The dialog opens in the folder of `start`.
void ask_to_read(QWidget& parent, const QString& title, const std::filesystem::path& start,
                 const QStringList& filters, const UsePath& use);

/// Each filter ends in "(*.EXTENSION)"; a name with no extension gets the chosen filter's.
void ask_to_write(QWidget& parent, const QString& title, const std::filesystem::path& start,
                  const QStringList& filters, const UsePath& use);

}  // namespace warpglass::ui
