#pragma once

#include <QProcess>
#include <string>
#include <vector>

#include "views/plot/qt_text.h"

// Splits and joins a field's words. Double quotes enclose a word with spaces. No shell is involved.
namespace warpglass::ui {

inline std::vector<std::string> command_words(const QString& text) {
  std::vector<std::string> words;
  for (const QString& word : QProcess::splitCommand(text)) words.push_back(word.toStdString());
  return words;
}

/// The text that `command_words` splits into these words.
inline QString command_text(const std::vector<std::string>& words) {
  QStringList quoted;
  for (const std::string& word : words) {
    const QString text = views::qt_text(word).replace('"', R"(""")");
    quoted << (text.contains(' ') ? '"' + text + '"' : text);
  }
  return quoted.join(' ');
}

}  // namespace warpglass::ui
