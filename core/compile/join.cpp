#include "core/compile/join.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/compile/ptxas_options.h"
#include "core/ptx/parser.h"

namespace warpglass::compile {
namespace {

struct Offsets {
  uint32_t functions = 0;
  uint32_t variables = 0;
  uint32_t files = 0;
  uint32_t lines = 0;
  uint32_t frames = 0;
};

void shift(ptx::Operand& operand, const Offsets& by) {
  if (operand.kind == ptx::Operand::Kind::function) operand.index += by.functions;
  if (operand.kind == ptx::Operand::Kind::module_variable) operand.index += by.variables;
  for (ptx::Operand& item : operand.items) shift(item, by);
}

void shift(ptx::Variable& variable, const Offsets& by) {
  variable.ptx_line += by.lines;
  for (ptx::Relocation& relocation : variable.relocations) shift(relocation.target, by);
}

void shift(ptx::Function& function, const Offsets& by) {
  function.ptx_line += by.lines;
  for (ptx::Variable& variable : function.variables) shift(variable, by);
  for (ptx::Instruction& instruction : function.instructions) {
    instruction.ptx_line += by.lines;
    if (instruction.location.file == 0) {
      instruction.location.line += by.lines;
    } else {
      instruction.location.file += by.files;
    }
    if (instruction.location.frame != ptx::kNoFrame) instruction.location.frame += by.frames;
    for (ptx::Operand& operand : instruction.operands) shift(operand, by);
  }
}

void shift(ptx::Frame& frame, const Offsets& by) {
  frame.file += by.files;
  if (frame.caller != ptx::kNoFrame) frame.caller += by.frames;
}

// Among .common variables of one name, the largest is chosen.
auto rank_of(const ptx::Variable& variable) { return std::pair(variable.linkage, variable.bytes); }
auto rank_of(const ptx::Function& function) { return function.linkage; }

/// For each item, the one that its name means after linking.
template <typename Item, typename Test>
std::vector<uint32_t> definitions_of(const std::vector<Item>& items, Test is_defined) {
  std::map<std::string_view, uint32_t> chosen;
  for (uint32_t i = 0; i < items.size(); ++i) {
    if (!is_defined(items[i]) || items[i].linkage == ptx::Linkage::function) continue;
    uint32_t& best = chosen.emplace(items[i].name, i).first->second;
    if (rank_of(items[i]) > rank_of(items[best])) best = i;
  }
  std::vector<uint32_t> definitions(items.size());
  for (uint32_t i = 0; i < items.size(); ++i) {
    const auto found = chosen.find(items[i].name);
    const bool is_final = is_defined(items[i]) && items[i].linkage != ptx::Linkage::weak;
    definitions[i] = is_final || found == chosen.end() ? i : found->second;
  }
  return definitions;
}

void redirect(ptx::Operand& operand, const std::vector<uint32_t>& functions,
              const std::vector<uint32_t>& variables) {
  if (operand.kind == ptx::Operand::Kind::function) operand.index = functions[operand.index];
  if (operand.kind == ptx::Operand::Kind::module_variable) operand.index = variables[operand.index];
  for (ptx::Operand& item : operand.items) redirect(item, functions, variables);
}

}  // namespace

void resolve_declarations(ptx::Module& module) {
  const auto functions = definitions_of(module.functions, [](const auto& one) { return one.has_body; });
  const auto variables = definitions_of(module.variables, [](const auto& one) { return !one.is_extern; });
  for (uint32_t i = 0; i < variables.size(); ++i) {
    ptx::Variable& variable = module.variables[i];
    if (variables[i] != i) variable = {.space = ptx::Space::generic};  // so that it has no name or memory
    for (ptx::Relocation& relocation : variable.relocations)
      redirect(relocation.target, functions, variables);
  }
  for (ptx::Function& function : module.functions) {
    for (ptx::Instruction& instruction : function.instructions) {
      for (ptx::Operand& operand : instruction.operands) redirect(operand, functions, variables);
    }
  }
}

bool is_device_runtime(const ModuleCode& code) {
  return code.text.find("__cuda_syscall_cnp") != std::string::npos;
}

ptx::Module parse_module(ModuleCode& code, const std::string& file_name) {
  code.text = with_cache_operators(std::move(code.text), code.ptxas);
  return ptx::parse(code.text, file_name);
}

void append_module(Source& source, ptx::Module module, ModuleCode code) {
  const ptx::Target target = ptx::target_named(module.target).value_or(ptx::Target{});
  ptx::Module& all = source.module;
  if (source.ptx_text.empty()) {
    all = std::move(module);
    source.parts = {{0, 0, target, std::move(code.ptxas)}};
  } else {
    source.ptx_text.push_back('\n');
    const Offsets by{static_cast<uint32_t>(all.functions.size()), static_cast<uint32_t>(all.variables.size()),
                     static_cast<uint32_t>(all.files.size() - 1),
                     static_cast<uint32_t>(std::ranges::count(source.ptx_text, '\n')),
                     static_cast<uint32_t>(all.frames.size())};
    source.parts.push_back({by.functions, source.ptx_text.size(), target, std::move(code.ptxas)});
    all.files.insert(all.files.end(), module.files.begin() + 1, module.files.end());
    for (ptx::Frame& frame : module.frames) shift(all.frames.emplace_back(std::move(frame)), by);
    for (ptx::Variable& variable : module.variables)
      shift(all.variables.emplace_back(std::move(variable)), by);
    for (ptx::Function& function : module.functions)
      shift(all.functions.emplace_back(std::move(function)), by);
  }
  source.ptx_text.append(code.text);
}

std::vector<ModuleCode> modules_in(const std::string& text, const PtxasOptions& options) {
  constexpr std::string_view kStart = "\n.version ";
  std::vector<ModuleCode> modules;
  size_t start = 0;
  for (size_t end = text.find(kStart.substr(1)); (end = text.find(kStart, end)) != std::string::npos;
       start = ++end)
    modules.push_back({text.substr(start, end - start), options});
  modules.push_back({text.substr(start), options});
  return modules;
}

Source link_modules(std::vector<ModuleCode> modules, const std::string& file_name) {
  Source source;
  for (ModuleCode& code : modules) {
    ptx::Module module = parse_module(code, file_name);
    append_module(source, std::move(module), std::move(code));
  }
  if (modules.size() == 1) return source;
  resolve_declarations(source.module);
  // A template that several modules instantiate is one kernel.
  std::set<std::string> kernels;
  for (ptx::Function& function : source.module.functions) {
    if (function.is_kernel && function.has_body) function.is_kernel = kernels.insert(function.name).second;
  }
  return source;
}

}  // namespace warpglass::compile
