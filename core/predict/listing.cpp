#include "core/predict/listing.h"

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/ptx/names.h"

namespace warpglass {
namespace {

/// The kernel, then every function whose address it can reach, in calls or through tables.
std::vector<uint32_t> functions_reached(const ptx::Module& module, uint32_t kernel) {
  std::vector<uint32_t> reached = {kernel};
  std::set<uint32_t> functions = {kernel};
  std::set<uint32_t> variables;
  std::vector<const ptx::Operand*> pending;
  for (size_t done = 0; done < reached.size(); ++done) {
    for (const ptx::Instruction& instruction : module.functions[reached[done]].instructions) {
      for (const ptx::Operand& operand : instruction.operands) pending.push_back(&operand);
    }
    while (!pending.empty()) {
      const ptx::Operand& operand = *pending.back();
      pending.pop_back();
      for (const ptx::Operand& item : operand.items) pending.push_back(&item);
      if (operand.kind == ptx::Operand::Kind::function && functions.insert(operand.index).second)
        reached.push_back(operand.index);
      if (operand.kind != ptx::Operand::Kind::module_variable || !variables.insert(operand.index).second)
        continue;
      for (const ptx::Relocation& relocation : module.variables[operand.index].relocations)
        pending.push_back(&relocation.target);
    }
  }
  return reached;
}

std::vector<std::string_view> whole_lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) lines.push_back(take_line(text));
  return lines;
}

/// With --source-in-ptx, nvcc writes "//PATH:LINE TEXT" for each source line up to the next instruction's.
bool quotes_source(std::string_view line) {
  return line.starts_with("//") && !line.starts_with("// ") && line.find(':') != std::string_view::npos;
}

/// From its heading to the brace that closes its body.
std::string text_of_function(const std::vector<std::string_view>& lines, const ptx::Function& function) {
  const uint32_t last_instruction =
      function.instructions.empty() ? function.ptx_line : function.instructions.back().ptx_line;
  std::string text;
  int64_t depth = 0;
  bool has_closed = false;
  for (uint32_t number = std::max(function.ptx_line, 1U); number <= lines.size(); ++number) {
    const std::string_view line = lines[number - 1];
    text.append(quotes_source(line) ? "" : line).push_back('\n');
    for (const char letter : line.substr(0, line.find("//"))) {
      depth += int{letter == '{'} - int{letter == '}'};
      has_closed |= letter == '}';
    }
    if (has_closed && depth <= 0 && number >= last_instruction) break;
  }
  return text;
}

std::vector<report::PtxRun> runs_of(const ptx::Module& module, const ptx::Function& function) {
  std::vector<report::PtxRun> runs;
  const ptx::Location* open = nullptr;
  for (const ptx::Instruction& instruction : function.instructions) {
    const ptx::Location& where = instruction.location;
    if (where.file == 0 || where.in_toolkit) {
      open = nullptr;
    } else if (open != nullptr && open->file == where.file && open->line == where.line) {
      runs.back().to = instruction.ptx_line;
    } else {
      runs.push_back({instruction.ptx_line, instruction.ptx_line, module.files[where.file], where.line});
      open = &where;
    }
  }
  return runs;
}

size_t listed_bytes(const report::ListedFunction& function) {
  constexpr size_t kRunKeysBytes = 48;
  size_t bytes = function.text.size();
  for (const report::PtxRun& run : function.runs) bytes += kRunKeysBytes + run.file.size();
  return bytes;
}

}  // namespace

void add_to_listing(report::Listing& listing, const compile::Source& source, uint32_t kernel) {
  size_t used = 0;
  for (const report::ListedFile& file : listing.files) used += file.text.size();
  for (const report::ListedFunction& function : listing.functions) used += listed_bytes(function);
  const auto takes = [&](size_t bytes, size_t limit) {
    const bool fits = bytes <= limit && used + bytes <= kMaxListingBytes;
    used += fits ? bytes : 0;
    listing.cut |= !fits;
    return fits;
  };

  const std::vector<std::string_view> lines = whole_lines_of(source.ptx_text);
  std::set<std::string> seen;
  for (const report::ListedFile& file : listing.files) seen.insert(file.file);
  for (const uint32_t index : functions_reached(source.module, kernel)) {
    const ptx::Function& function = source.module.functions[index];
    if (!function.has_body) continue;
    report::ListedFunction listed{ptx::demangled(function.name).name, function.ptx_line,
                                  text_of_function(lines, function), runs_of(source.module, function)};
    for (const report::PtxRun& run : listed.runs) {
      const auto kept = source.texts.find(run.file);
      if (kept == source.texts.end() || !seen.insert(run.file).second) continue;
      const std::vector<std::string_view> own = whole_lines_of(kept->second);
      if (run.line > own.size()) continue;  // another file of that name
      std::string text;
      for (const std::string_view line : own) text.append(line).push_back('\n');
      if (takes(text.size(), kMaxListedFileBytes)) listing.files.push_back({run.file, std::move(text)});
    }
    const bool is_there = std::ranges::any_of(listing.functions, [&](const report::ListedFunction& other) {
      return other.first_line == listed.first_line && other.text == listed.text;
    });
    if (!is_there && takes(listed_bytes(listed), kMaxListingBytes))
      listing.functions.push_back(std::move(listed));
  }
}

report::Listing listing_of(const Job& job) {
  report::Listing listing;
  std::set<uint32_t> kernels;
  for (const launch::BoundLaunch& launch : job.workload.launches) {
    if (kernels.insert(launch.kernel.function).second)
      add_to_listing(listing, job.source, launch.kernel.function);
  }
  return listing;
}

}  // namespace warpglass
