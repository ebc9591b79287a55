// Links the selection, the source lines and the PTX lines to each other.

#include <algorithm>
#include <set>

#include "views/selection/calls.h"
#include "views/selection/relations.h"
#include "views/source/code_editor.h"
#include "views/source/source_pane.h"
#include "views/source/syntax.h"

namespace warpglass::views {

// If no line is selected, the worst line is scrolled into view but not highlighted.
void SourcePane::follow_selection(bool reveals) {
  Selection chosen = shown_.selection;
  chosen.cursor.reset();
  reveals &= chosen.line || chosen.call || !shown_.selection.cursor;
  const std::optional<report::Frame> line = kernel() ? shown_position(*kernel(), chosen) : std::nullopt;
  location_ = line ? SourcePosition{name_of(line->file), line->line} : SourcePosition{};
  mark_location(reveals, nullptr);
  if (shown_.selection.line || shown_.selection.call) return;
  location_ = {};
  mark_location(false, nullptr);
}

// This runs at every step of a playback, so it touches only the markers.
void SourcePane::follow_cursor(bool changes_file) {
  const std::optional<Cursor>& cursor = shown_.selection.cursor;
  std::set<uint32_t> source;
  std::set<uint32_t> ptx;
  if (kernel() != nullptr && cursor && cursor->line) {
    const report::Line& line = kernel()->lines[*cursor->line];
    if (changes_file && !is_ptx_file(file_)) show_file(name_of(line.file));
    if (name_of(line.file) == file_) source.insert(line.line);
    for (const report::Access& access : line.accesses) ptx.insert(access.ptx_line);
  }
  ptx_->mark_cursor(ptx);
  if (page_ != nullptr) page_->editor->mark_cursor(is_ptx_file(file_) ? ptx : source);
}

void SourcePane::choose(SourcePosition location, const CodeEditor* from) {
  location_ = std::move(location);
  const auto is_here = [&](const auto& one) {
    return one.line == location_.line && name_of(one.file) == location_.file;
  };
  Pick pick;
  if (kernel() != nullptr) {
    if (const auto& calls = kernel()->call_sites) {
      if (const auto call = std::ranges::find_if(*calls, is_here); call != calls->end())
        pick = pick_of(*kernel(), *call);
    }
    const auto& lines = kernel()->lines;
    if (const auto line = std::ranges::find_if(lines, is_here);
        line != lines.end() && (!pick.line || !line->accesses.empty()))
      pick.line = line - lines.begin();
  }
  is_choosing_ = true;
  if (with_pick(shown_.selection, pick) != shown_.selection) on_line_chosen(pick);
  is_choosing_ = false;
  mark_location(true, from);
}

void SourcePane::choose_ptx(uint32_t ptx_line, const CodeEditor* from) {
  if (kernel() == nullptr) return;
  for (const report::PtxRun* run : ptx_rows_.runs) {
    if (run->from <= ptx_line && ptx_line <= run->to) return choose({name_of(run->file), run->line}, from);
  }
  for (const report::Line& line : kernel()->lines) {
    if (std::ranges::count(line.accesses, ptx_line, &report::Access::ptx_line) != 0)
      return choose({name_of(line.file), line.line}, from);
  }
}

// Nothing scrolls in the editor that the user chose from.
void SourcePane::mark_location(bool reveals, const CodeEditor* from) {
  const bool stays =
      page_ != nullptr && is_ptx_file(file_) && (from == page_->editor || page_->editor->hasFocus());
  if (reveals && !stays) show_file(location_.file);

  std::set<uint32_t> related;
  std::set<uint32_t> chosen_ptx;
  std::set<uint32_t> related_ptx;
  uint32_t costliest = 0;
  if (kernel() != nullptr) {
    for (const size_t index : highlighted_lines(*kernel(), shown_.selection)) {
      const report::Line& line = kernel()->lines[index];
      if (name_of(line.file) == file_) related.insert(line.line);
      for (const report::Access& access : line.accesses) related_ptx.insert(access.ptx_line);
    }
    for (const report::Line& line : kernel()->lines) {
      if (line.line != location_.line || name_of(line.file) != location_.file) continue;
      for (const report::Access& access : line.accesses) chosen_ptx.insert(access.ptx_line);
      if (!line.accesses.empty()) costliest = line.accesses.front().ptx_line;
    }
  }
  std::map<uint32_t, uint32_t> spans;
  for (const report::PtxRun* run : ptx_rows_.runs) {
    if (run->line == location_.line && name_of(run->file) == location_.file) spans[run->from] = run->to;
  }
  for (const uint32_t number : ptx_rows_.numbers) {
    const auto next = spans.upper_bound(number);
    if (next != spans.begin() && number <= std::prev(next)->second) chosen_ptx.insert(number);
  }
  if (is_ptx_file(location_.file)) chosen_ptx.insert(location_.line);

  const auto mark = [&](CodeEditor& editor, const auto& chosen, const auto& besides, uint32_t target) {
    editor.highlight(chosen, besides);
    if (reveals && &editor != from) editor.go_to_origin(target);
  };
  const uint32_t target = costliest != 0 || chosen_ptx.empty() ? costliest : *chosen_ptx.begin();
  mark(*ptx_, chosen_ptx, related_ptx, target);
  if (page_ == nullptr) return;
  if (is_ptx_file(file_)) return mark(*page_->editor, chosen_ptx, related_ptx, target);
  const uint32_t line = location_.file == file_ ? location_.line : 0;
  mark(*page_->editor, std::set{line}, related, line);
}

}  // namespace warpglass::views
