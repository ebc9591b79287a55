#include "core/compile/binary.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "core/compile/bounds.h"
#include "core/compile/cache.h"
#include "core/compile/join.h"
#include "core/compile/process.h"
#include "core/compile/tools.h"
#include "core/ptx/parser.h"
#include "core/ptx/signature.h"
#include "core/support/errors.h"
#include "core/support/files.h"
#include "core/support/text.h"

namespace warpglass::compile {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> extract_modules(const fs::path& file, const std::stop_token& stop) {
  const auto cuobjdump = find_tool("cuobjdump");
  if (!cuobjdump) {
    throw MissingToolError(fmt::format(
        "reading the PTX in {} needs cuobjdump, which was not found. It is part of the CUDA Toolkit, and is "
        "conda-forge's package cuda-cuobjdump; put it on the PATH",
        file.string()));
  }
  const std::string key = joined({identity_of(*cuobjdump), identity_of(file)}, "\n");
  if (auto cached = find_cached(key)) return *cached;

  const WorkFolder folder;
  const Outcome outcome = run_program(*cuobjdump, {"-xptx", "all", fs::absolute(file).string()},
                                      folder.path(), kToolTimeLimit, stop);
  std::set<fs::path> paths;
  uint64_t bytes = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.path())) {
    if (entry.path().extension() != ".ptx") continue;
    paths.insert(entry.path());
    bytes += entry.file_size();
  }
  if (outcome.timed_out || bytes > kMostPtxBytes) {
    throw InputError(
        fmt::format("{} holds more PTX than {} MiB or {} s allow; take one module out with cuobjdump -xptx",
                    file.string(), kMostPtxBytes >> 20, kToolTimeLimit.count()));
  }
  if (paths.empty()) {
    throw InputError(
        fmt::format("{} holds no PTX, and machine code cannot be read; build it with PTX, as -arch=sm_80 or "
                    "-gencode arch=compute_80,code=compute_80 does\n{}",
                    file.string(), trimmed(outcome.output)));
  }
  std::vector<std::string> texts;
  texts.reserve(paths.size());
  for (const fs::path& path : paths) texts.push_back(read_file(path, kMostPtxBytes));
  if (outcome.succeeded) store_cached(key, texts);
  return texts;
}

Source join_modules(const std::vector<std::string>& texts, const fs::path& file,
                    const std::vector<std::string>& kernels, const std::stop_token& stop) {
  Source source;
  std::set<std::string> seen;
  std::set<std::string> targets;
  for (const std::string& text : texts) {
    if (stop.stop_requested()) throw Cancelled();
    ptx::Module module;
    try {
      module = ptx::parse(text, file.string() + ".ptx");
    } catch (const InputError& error) {
      if (texts.size() == 1) throw;
      source.notes.push_back(fmt::format("Passed over a module: {}", error.what()));
      continue;
    }
    const auto is_new = [&](uint32_t index) {
      const ptx::Function& function = module.functions[index];
      return function.is_kernel && !seen.contains(function.name);
    };
    bool is_wanted = false;
    for (const std::string& name : kernels)
      is_wanted |= std::ranges::any_of(ptx::kernels_named(module, name), is_new);
    for (uint32_t i = 0; kernels.empty() && i < module.functions.size(); ++i) is_wanted |= is_new(i);
    if (!is_wanted) continue;
    // A template that several modules instantiate is one kernel.
    for (ptx::Function& function : module.functions) {
      if (function.is_kernel && !seen.insert(function.name).second) function.is_kernel = false;
    }
    targets.insert(module.target);
    append_module(source, std::move(module), text);
  }
  source.notes.push_back(fmt::format("Read {} of the {} PTX modules in {}, for {}.", source.parts.size(),
                                     texts.size(), file.filename().string(),
                                     joined({targets.begin(), targets.end()})));
  return source;
}

}  // namespace

int64_t distance_from(const std::string& text, int64_t capability) {
  constexpr std::string_view kDirective = ".target sm_";
  const size_t at = text.find(kDirective);
  const int64_t target =
      at == std::string::npos ? 0 : std::strtol(&text[at + kDirective.size()], nullptr, 10) % 1000;
  return target <= capability ? capability - target : 1000 + target;
}

bool is_binary(std::string_view start) {
  return start.starts_with("\177ELF") || start.starts_with("!<arch>") ||
         start.starts_with("\x50\xED\x55\xBA");
}

Source open_binary(const fs::path& file, uint32_t compute_capability, const std::vector<std::string>& kernels,
                   const std::stop_token& stop) {
  std::vector<std::string> texts = extract_modules(file, stop);
  std::ranges::stable_sort(texts, {},
                           [&](const std::string& text) { return distance_from(text, compute_capability); });
  Source source = join_modules(texts, file, kernels, stop);
  // With every module, the message for a name that is not there can list those that are.
  if (source.ptx_text.empty() && !kernels.empty()) source = join_modules(texts, file, {}, stop);
  if (source.ptx_text.empty()) throw InputError(fmt::format("the PTX in {} has no kernels", file.string()));
  return source;
}

}  // namespace warpglass::compile
