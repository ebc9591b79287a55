#pragma once

#include <string>

class QsciScintilla;

namespace warpglass::views {

enum class Language { cuda, ptx, python };

Language language_of(const std::string& file);
inline bool is_ptx_file(const std::string& file) { return language_of(file) == Language::ptx; }

/// Scintilla's messages, without the overloads that make a literal ambiguous.
long send(const QsciScintilla& editor, unsigned message, unsigned long first = 0, long second = 0);
long send_text(const QsciScintilla& editor, unsigned message, unsigned long first, const char* text);

inline constexpr int kProblemStyle = 40;

void set_language(QsciScintilla& editor, Language language);

/// Gives the styles their font, and the colours of the present theme.
void colour_styles(QsciScintilla& editor, Language language);

}  // namespace warpglass::views
