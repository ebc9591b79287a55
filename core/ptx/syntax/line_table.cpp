#include "core/ptx/syntax/line_table.h"

#include <algorithm>

#include "core/ptx/syntax/constants.h"
#include "core/ptx/toolkit_headers.h"

namespace warpglass::ptx::syntax {
namespace {

std::array<uint32_t, 3> read_position(Lexer& lexer) {
  return {read_count(lexer), read_count(lexer), lexer.at(Token::Kind::number) ? read_count(lexer) : 0};
}

void set_locations(Function& function, const std::vector<Location>& locations) {
  auto& instructions = function.instructions;
  const auto has_line = [&](const Instruction& each) { return locations[each.location.file].line != 0; };
  // The first instructions have no predecessor, so they join the first that has a line.
  const auto first = std::ranges::find_if(instructions, has_line);
  Location location = first == instructions.end() ? Location{} : locations[first->location.file];
  for (Instruction& instruction : instructions) {
    if (has_line(instruction)) location = locations[instruction.location.file];
    instruction.location = location.line != 0 ? location : Location{.line = instruction.ptx_line};
  }
}

}  // namespace

void LineTable::read_file(Lexer& lexer) {
  const uint32_t number = read_count(lexer);
  std::string path = unquoted(lexer.expect(Token::Kind::string, "a file name in quotes").text);
  if (lexer.at(Token::Kind::string)) {
    const std::string name = unquoted(lexer.take().text);
    if (name.starts_with('/')) path.clear();
    if (!path.empty() && !path.ends_with('/')) path += '/';
    path += name;
  }
  while (lexer.accept(",")) lexer.expect(Token::Kind::number, "a timestamp or a size");
  files_[number] = std::move(path);
}

void LineTable::read_loc(Lexer& lexer) {
  const Position position = read_position(lexer);
  uint32_t caller = 0;
  while (lexer.accept(",")) {
    if (lexer.accept("inlined_at")) {
      // The call's own .loc came earlier, and says where the caller was itself inlined.
      const Position call = read_position(lexer);
      const auto known = latest_frame_.find(call);
      caller = known != latest_frame_.end() ? known->second : add_frame(call, 0);
    } else {
      lexer.expect("function_name");
      if (!lexer.accept(".debug_str")) lexer.expect(Token::Kind::word, "a label");
      read_offset(lexer);
    }
  }
  // After a .loc with line 0, nvcc may go back to an inlined line and not say again where it was inlined.
  const auto earlier = latest_frame_.find(position);
  if (caller == 0 && earlier != latest_frame_.end()) caller = frames_[earlier->second].caller;
  current_ = add_frame(position, caller);
}

void LineTable::begin_function() {
  latest_frame_.clear();
  current_ = 0;
}

uint32_t LineTable::add_frame(const Position& position, uint32_t caller) {
  frames_.push_back({position[0], position[1], caller});
  return latest_frame_[position] = frames_.size() - 1;
}

std::vector<Location> LineTable::locations_of_frames(std::vector<std::string>& file_names) const {
  std::map<uint32_t, Location> file_locations;
  for (const auto& [number, path] : files_) {
    file_locations[number] = {static_cast<uint32_t>(file_names.size()), 0, is_toolkit_header(path)};
    file_names.push_back(path);
  }
  std::vector<Location> locations(frames_.size());
  for (size_t i = 1; i < frames_.size(); ++i) {
    const Frame& frame = frames_[i];
    const auto file = file_locations.find(frame.file);
    if (file == file_locations.end()) continue;
    locations[i] = file->second;
    locations[i].line = frame.line;
    if (locations[i].in_toolkit && frame.caller != 0 && !locations[frame.caller].in_toolkit) {
      locations[i] = locations[frame.caller];
    }
  }
  return locations;
}

void LineTable::resolve(Module& module) const {
  const std::vector<Location> locations = locations_of_frames(module.files);
  for (Function& function : module.functions) set_locations(function, locations);
}

}  // namespace warpglass::ptx::syntax
