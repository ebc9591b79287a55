#include "core/compile/binary.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/base/child_process.h"
#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/work_folder.h"
#include "core/compile/bounds.h"
#include "core/compile/cache.h"
#include "core/compile/join.h"
#include "core/compile/ptxas_options.h"
#include "core/compile/tools.h"
#include "core/ptx/signature.h"

namespace warpglass::compile {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPtxHeading = "Fatbin ptx code:";

/// What cuobjdump prints. Without -all, it leaves out the relocatable modules of an executable.
std::string dump_of(const fs::path& file, const std::stop_token& stop) {
  const auto cuobjdump = find_tool("cuobjdump");
  if (!cuobjdump) {
    throw MissingToolError(
        fmt::format("reading the PTX in {} needs cuobjdump, which was not found. It is part of the CUDA "
                    "Toolkit, and is conda-forge's package cuda-cuobjdump; put it on the PATH",
                    file.string()));
  }
  const std::string key = joined({identity_of(*cuobjdump), "-all -ptx", identity_of(file)}, "\n");
  if (auto cached = find_cached(key); cached && cached->size() == 1) return std::move(cached->front());

  const WorkFolder folder;
  const ProcessResult outcome = run_program(*cuobjdump, {"-all", "-ptx", fs::absolute(file).string()},
                                            folder.path(), kToolTimeLimit, stop);
  if (outcome.timed_out || fs::file_size(folder.path() / kOutputFile) > kMaxPtxBytes) {
    throw InputError(fmt::format(
        "{} holds too much PTX: the limits are {} MiB and {} s. Extract one module with cuobjdump -xptx",
        file.string(), kMaxPtxBytes >> 20, kToolTimeLimit.count()));
  }
  std::string dump = read_file(folder.path() / kOutputFile, kMaxPtxBytes);
  if (dump.find(kPtxHeading) == std::string::npos) {
    throw InputError(
        fmt::format("{} holds no PTX, and machine code cannot be read; build it with PTX, as -arch=sm_80 or "
                    "-gencode arch=compute_80,code=compute_80 does\n{}",
                    file.string(), outcome.succeeded ? "" : trimmed(outcome.output)));
  }
  if (outcome.succeeded) store_cached(key, {dump});
  return dump;
}

struct DumpedModule : ModuleCode {
  bool is_relocatable = false;  ///< Built with -rdc.
};

/// Each module follows a heading and lines of "key = value", and runs to the next heading.
std::vector<DumpedModule> modules_in_dump(std::string_view dump, std::vector<std::string>& notes) {
  constexpr std::string_view kOptionsKey = "ptxasOptions = ";
  std::vector<DumpedModule> modules;
  for (bool is_in_ptx = false; !dump.empty();) {
    const std::string_view line = take_line(dump);
    if (line.starts_with("Fatbin ") || line.starts_with("member ") || line.starts_with("cuobjdump ")) {
      is_in_ptx = line == kPtxHeading;
      if (is_in_ptx) modules.emplace_back();
    } else if (!is_in_ptx) {
      continue;
    } else if (!modules.back().text.empty() || trimmed(line).starts_with(".version")) {
      modules.back().text.append(line).push_back('\n');
    } else if (line.starts_with(kOptionsKey)) {
      modules.back().ptxas = stored_ptxas_options(line.substr(kOptionsKey.size()), notes);
      modules.back().is_relocatable = line.find("--compile-only") != std::string_view::npos;
    }
  }
  std::erase_if(modules, is_device_runtime);
  return modules;
}

/// Adds the names that a module defines for others, and returns whether any is new.
bool add_exports(const ptx::Module& module, std::set<std::pair<std::string, ptx::Linkage>>& exports) {
  const size_t before = exports.size();
  for (const ptx::Function& function : module.functions) {
    if (function.has_body && !function.is_kernel && function.linkage >= ptx::Linkage::weak)
      exports.emplace(function.name, function.linkage);
  }
  for (const ptx::Variable& variable : module.variables) {
    if (!variable.is_extern && variable.linkage >= ptx::Linkage::weak)
      exports.emplace(variable.name, variable.linkage);
  }
  return exports.size() != before;
}

Source join_modules(std::vector<DumpedModule>& modules, const fs::path& file,
                    const std::vector<std::string>& kernels, const std::stop_token& stop) {
  Source source;
  std::set<std::string> seen;
  std::set<std::string> targets;
  std::set<std::pair<std::string, ptx::Linkage>> exports;
  for (DumpedModule& code : modules) {
    if (stop.stop_requested()) throw Cancelled();
    ptx::Module module;
    try {
      module = parse_module(code, file.string() + ".ptx");
    } catch (const InputError& error) {
      if (modules.size() == 1) throw;
      source.notes.push_back(fmt::format("Skipped a module: {}", error.what()));
      continue;
    }
    const auto is_new = [&](uint32_t index) {
      const ptx::Function& function = module.functions[index];
      return function.is_kernel && !seen.contains(function.name);
    };
    bool is_wanted = code.is_relocatable && add_exports(module, exports);
    for (const std::string& name : kernels)
      is_wanted |= std::ranges::any_of(ptx::kernels_named(module, name), is_new);
    for (uint32_t i = 0; kernels.empty() && i < module.functions.size(); ++i) is_wanted |= is_new(i);
    if (!is_wanted) continue;
    // A template that several modules instantiate is one kernel.
    for (ptx::Function& function : module.functions) {
      if (function.is_kernel && !seen.insert(function.name).second) function.is_kernel = false;
    }
    targets.insert(module.target);
    append_module(source, std::move(module), code);
  }
  if (!exports.empty()) resolve_declarations(source.module);
  source.notes.push_back(fmt::format("Read {} of the {} PTX modules in {}, for {}.", source.parts.size(),
                                     modules.size(), file.filename().string(),
                                     joined({targets.begin(), targets.end()})));
  return source;
}

}  // namespace

bool suits_better(const ModuleCode& one, const ModuleCode& other, uint32_t compute_capability) {
  const ptx::Target first = ptx::target_in(one.text).value_or(ptx::Target{});
  const ptx::Target second = ptx::target_in(other.text).value_or(ptx::Target{});
  const bool runs = first.runs_on(compute_capability);
  if (runs != second.runs_on(compute_capability)) return runs;
  return runs ? first > second : first < second;
}

bool is_binary(std::string_view start) {
  return start.starts_with("\177ELF") || start.starts_with("!<arch>") ||
         start.starts_with("\x50\xED\x55\xBA");
}

Source open_binary(const fs::path& file, const PtxasOptions& options, uint32_t compute_capability,
                   const std::vector<std::string>& kernels, const std::stop_token& stop) {
  std::vector<std::string> notes;
  std::vector<DumpedModule> modules = modules_in_dump(dump_of(file, stop), notes);
  for (ModuleCode& code : modules) {
    for (const auto& [name, value] : options) code.ptxas[name] = value;
  }
  std::ranges::stable_sort(modules, [&](const ModuleCode& one, const ModuleCode& other) {
    return suits_better(one, other, compute_capability);
  });
  Source source = join_modules(modules, file, kernels, stop);
  // If no kernel matches, load every module, so that the error can list the kernels that exist.
  const auto is_there = [&](const std::string& name) {
    return !ptx::kernels_named(source.module, name).empty();
  };
  if (!kernels.empty() && std::ranges::none_of(kernels, is_there))
    source = join_modules(modules, file, {}, stop);
  if (source.ptx_text.empty()) throw InputError(fmt::format("the PTX in {} has no kernels", file.string()));
  source.notes.insert(source.notes.end(), notes.begin(), notes.end());
  return source;
}

}  // namespace warpglass::compile
