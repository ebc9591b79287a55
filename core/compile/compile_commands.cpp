#include "core/compile/compile_commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/text.h"

namespace warpglass::compile {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFileName = "compile_commands.json";
constexpr uint64_t kMaxDatabaseBytes = 256 << 20;
constexpr int kFoldersSearched = 6;

struct Command {
  fs::path folder;
  fs::path file;
  bool is_borrowed = false;
  std::vector<std::string> words;
};

std::optional<Command> command_for(const fs::path& source, const nlohmann::json& entries,
                                   const fs::path& base) {
  const bool may_borrow = lower_case(source.extension().string()) != ".cu";
  const nlohmann::json* best = nullptr;
  Command command;
  ptrdiff_t best_nearness = -1;
  for (const nlohmann::json& entry : entries.get_ref<const nlohmann::json::array_t&>()) {
    const fs::path folder = base / entry.at("directory").get<std::string>();
    const fs::path file = (folder / entry.at("file").get<std::string>()).lexically_normal();
    std::error_code error;
    const bool is_exact = file.filename() == source.filename() && fs::equivalent(file, source, error);
    const ptrdiff_t nearness = std::distance(file.begin(), std::ranges::mismatch(file, source).in1);
    if (is_exact || (may_borrow && file.extension() == ".cu" && nearness > best_nearness)) {
      best = &entry;
      best_nearness = nearness;
      command = {folder, file, !is_exact};
    }
    if (is_exact) break;
  }
  if (best == nullptr) return std::nullopt;
  command.words = best->contains("arguments") ? best->at("arguments").get<std::vector<std::string>>()
                                              : split_command(best->at("command").get<std::string>());
  return command;
}

std::optional<Flags> read_flags(const fs::path& source, const fs::path& database,
                                std::vector<std::string>& notes) {
  std::optional<Command> command;
  try {
    command = command_for(source, nlohmann::json::parse(read_text_file(database, kMaxDatabaseBytes)),
                          fs::absolute(database).parent_path());
  } catch (const nlohmann::json::exception& error) {
    throw InputError(fmt::format("{} is not a compilation database: {}", database.string(), error.what()));
  }
  if (!command) return std::nullopt;
  Flags flags;
  const std::vector<std::string> refused = add_build_flags(flags, command->words, command->folder);
  if (command->is_borrowed) flags.language.clear();
  notes.push_back(
      fmt::format("Took the flags of {} from {}.", command->file.filename().string(), database.string()));
  if (!refused.empty()) {
    notes.push_back(fmt::format("Ignored these flags of {}, so its code may differ from the build's: {}.",
                                command->file.filename().string(), joined(refused)));
  }
  return flags;
}

}  // namespace

Flags flags_from_build(const fs::path& source, const std::optional<fs::path>& database,
                       std::vector<std::string>& notes) {
  std::error_code error;
  if (database) {
    const fs::path file = fs::is_directory(*database, error) ? *database / kFileName : *database;
    if (auto flags = read_flags(source, file, notes)) return *flags;
    throw InputError(fmt::format("{} has no command for {}", file.string(), source.string()));
  }
  fs::path folder = source;
  for (int level = 0; level < kFoldersSearched && folder.has_relative_path(); ++level) {
    folder = folder.parent_path();
    for (const fs::path& file : {folder / kFileName, folder / "build" / kFileName}) {
      if (!fs::is_regular_file(file, error)) continue;
      try {
        if (auto flags = read_flags(source, file, notes)) return *flags;
      } catch (const InputError& problem) {
        notes.push_back(fmt::format("Ignored the build's flags: {}.", problem.what()));
      }
    }
  }
  return {};
}

Flags flags_for(const fs::path& source, const Options& options, std::vector<std::string>& notes) {
  Flags flags = flags_from_build(source, options.compile_commands, notes);
  add_flags(flags, options);
  return flags;
}

}  // namespace warpglass::compile
