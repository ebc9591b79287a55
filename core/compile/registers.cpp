#include "core/compile/registers.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/compile/bounds.h"
#include "core/compile/cache.h"
#include "core/compile/process.h"
#include "core/compile/tools.h"
#include "core/support/errors.h"
#include "core/support/files.h"
#include "core/support/text.h"

namespace warpglass::compile {
namespace {

std::string_view text_holding(const Source& source, uint32_t function) {
  const auto next = std::ranges::upper_bound(source.parts, function, {}, &Part::first_function);
  const std::string_view text = source.ptx_text;
  return text.substr(0, next == source.parts.end() ? text.size() : next->first_byte)
      .substr((next - 1)->first_byte);
}

/// The number just before the first `unit` in the text.
uint32_t number_before(std::string_view text, std::string_view unit) {
  const size_t end = text.find(unit);
  if (end == std::string_view::npos) return 0;
  text = text.substr(0, end);
  return parse_unsigned(text.substr(text.rfind(' ') + 1)).value_or(0);
}

/// What `ptxas -v` prints; nothing if it fails, which a full disk or a kill may cause once.
std::optional<std::string> ask_ptxas(const std::filesystem::path& ptxas, std::string_view text,
                                     const std::vector<std::string>& options,
                                     const std::vector<std::string>& targets, const std::stop_token& stop) {
  const WorkFolder folder;
  write_file(folder.path() / "unit.ptx", text);
  for (const std::string& target : targets) {
    std::vector<std::string> arguments = {"-v", "-arch=" + target, "-o", "unit.cubin", "unit.ptx"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    const Outcome outcome = run_program(ptxas, arguments, folder.path(), kPtxasTimeLimit, stop);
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
  const std::string_view text = text_holding(source, function);
  std::vector<std::string> options = {"--entry=" + name};
  if (source.most_registers) options.push_back(fmt::format("--maxrregcount={}", *source.most_registers));
  // PTX for a later or a specific architecture cannot be assembled for the device, but can for its own.
  std::vector<std::string> targets = {fmt::format("sm_{}", compute_capability)};
  if (targets[0] != source.module.target) targets.push_back(source.module.target);

  const std::string key =
      joined({identity_of(*ptxas), joined(options), joined(targets), digest_of(text)}, "\n");
  std::optional<CacheEntry> entry = find_cached(key);
  if (!entry || entry->size() != 1) {
    try {
      const std::optional<std::string> answer = ask_ptxas(*ptxas, text, options, targets, stop);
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
