#include "core/compile/registers.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/child_process.h"
#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/work_folder.h"
#include "core/compile/bounds.h"
#include "core/compile/cache.h"
#include "core/compile/ptxas_options.h"
#include "core/compile/tools.h"
#include "core/ptx/syntax/lexer.h"

namespace warpglass::compile {
namespace {

/// The number just before the first `unit` in the text.
uint32_t number_before(std::string_view text, std::string_view unit) {
  const size_t end = text.find(unit);
  if (end == std::string_view::npos) return 0;
  text = text.substr(0, end);
  return parse_unsigned(text.substr(text.rfind(' ') + 1)).value_or(0);
}

/// Lowers the text's .version to the one that ptxas's error names. Returns whether it did.
bool lower_version(std::string& text, std::string_view error) {
  constexpr std::string_view kOwnVersion = "current version is '";
  const size_t at = error.find(kOwnVersion);
  if (at == std::string_view::npos) return false;
  error.remove_prefix(at + kOwnVersion.size());
  ptx::syntax::Lexer lexer(text, "");
  lexer.expect(".version");
  const std::string_view version = lexer.peek().text;
  text.replace(version.data() - text.data(), version.size(), error.substr(0, error.find('\'')));
  return true;
}

/// What `ptxas -v` prints; nothing if it fails, which a full disk or a kill may cause once.
std::optional<std::string> ask_ptxas(const std::filesystem::path& ptxas, std::string text,
                                     const std::vector<std::string>& options,
                                     const std::vector<std::string>& targets, const std::stop_token& stop) {
  const WorkFolder folder;
  for (const std::string& target : targets) {
    std::vector<std::string> arguments = {"-v", "-arch=" + target, "-o", "unit.cubin", "unit.ptx"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    const auto assemble = [&] {
      write_file(folder.path() / "unit.ptx", text);
      return run_program(ptxas, arguments, folder.path(), kToolTimeLimit, stop);
    };
    ProcessResult outcome = assemble();
    // Most PTX of a newer toolkit uses nothing new.
    if (!outcome.succeeded && lower_version(text, outcome.output)) outcome = assemble();
    if (!outcome.succeeded && outcome.output.find("Unresolved extern") != std::string::npos) {
      arguments.emplace_back("--compile-only");
      outcome = assemble();
    }
    if (outcome.succeeded || outcome.timed_out) return outcome.output;
  }
  return std::nullopt;
}

}  // namespace

std::optional<RegisterUse> register_use(const Source& source, uint32_t function, uint32_t compute_capability,
                                        const std::stop_token& stop) {
  const auto ptxas = find_tool("ptxas");
  if (!ptxas) return std::nullopt;
  const std::string& name = source.module.functions[function].name;
  const Part& part = source.part_holding(function);
  const std::string_view text = source.text_of(part);
  std::vector<std::string> options = words_of(part.ptxas);
  options.push_back("--entry=" + name);
  // PTX for a later or a specific architecture cannot be assembled for the device, but can for its own.
  std::vector<std::string> targets = {fmt::format("sm_{}", compute_capability), "sm_" + part.target.name()};
  if (targets[0] == targets[1] || part.target.features == ptx::Target::Features::specific)
    targets.erase(targets.begin());

  const std::string key =
      joined({identity_of(*ptxas), joined(options), joined(targets), digest_of(text)}, "\n");
  std::optional<CacheEntry> entry = find_cached(key);
  if (!entry || entry->size() != 1) {
    try {
      const std::optional<std::string> answer =
          ask_ptxas(*ptxas, without_file_paths(text), options, targets, stop);
      if (!answer) return std::nullopt;
      entry = CacheEntry{*answer};
    } catch (const MissingToolError&) {
      return std::nullopt;
    }
    store_cached(key, *entry);
  }

  std::string_view output = entry->front();
  output.remove_prefix(
      std::min(output.size(), output.find(fmt::format("Function properties for {}\n", name))));
  const uint32_t registers = number_before(output, " registers");
  if (registers == 0) return std::nullopt;
  return RegisterUse{
      registers, number_before(output, " bytes spill stores") + number_before(output, " bytes spill loads")};
}

}  // namespace warpglass::compile
