#include "core/ptx/signature.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "core/base/errors.h"
#include "core/ptx/names.h"
#include "core/ptx/parameter_use.h"
#include "core/ptx/source_parameters.h"

namespace warpglass::ptx {
namespace {

constexpr uint32_t kMaxArrayDimensions = 32;
constexpr size_t kMaxHiddenPointers = 2;

constexpr std::string_view kConst = " const";

/// The demangler's "float const*" as people write it.
std::string with_leading_const(std::string type) {
  const size_t at = type.rfind(kConst);
  if (at == kNowhere || type.find_first_of("*(") < at || type.find('>', at) != kNowhere) return type;
  return "const " + type.erase(at, kConst.size());
}

bool names_pointer(std::string_view type) {
  const size_t after_template = type.rfind('>') + 1;
  return type.find_first_of("*&", after_template) != kNowhere;
}

/// The PTX parameters that one source parameter becomes. Numba spreads an array over several.
std::vector<SourceParameter> spread_out(const std::string& name, const std::string& type) {
  const auto arguments =
      type.starts_with("Array<") ? split_list(type.substr(6, type.size() - 7)) : std::vector<std::string>{};
  uint32_t dimensions = 0;
  if (arguments.size() != 5) return {{name, type}};
  std::from_chars(arguments[1].data(), arguments[1].data() + arguments[1].size(), dimensions);
  std::vector<SourceParameter> parts;
  for (const char* field : {"meminfo", "parent", "nitems", "itemsize"}) {
    parts.push_back({fmt::format("{}.{}", name, field), "long"});
  }
  parts.push_back({name, arguments[0] + "*"});
  for (const char* field : {"shape", "strides"}) {
    for (uint32_t axis = 0; axis < std::min(dimensions, kMaxArrayDimensions); ++axis) {
      parts.push_back({fmt::format("{}.{}[{}]", name, field, axis), "long"});
    }
  }
  return parts;
}

/// One entry for each PTX parameter, from the types in the symbol; empty if they do not line up.
std::vector<SourceParameter> from_symbol(const std::vector<std::string>& types, size_t count,
                                         const std::vector<std::vector<SourceParameter>>& lists) {
  const auto list = std::ranges::find(lists, types.size(), &std::vector<SourceParameter>::size);
  std::vector<SourceParameter> result;
  for (size_t i = 0; i < types.size(); ++i) {
    const bool named = list != lists.end() && !(*list)[i].name.empty();
    const auto parts =
        spread_out(named ? (*list)[i].name : fmt::format("arg{}", i), with_leading_const(types[i]));
    result.insert(result.end(), parts.begin(), parts.end());
  }
  if (result.size() != count) result.clear();
  return result;
}

/// The first list that accounts for every parameter but those that Triton appends and leaves unused.
std::vector<SourceParameter> from_source(const std::vector<std::vector<SourceParameter>>& lists,
                                         const Function& function, const std::vector<ParameterUse>& uses) {
  for (const auto& list : lists) {
    bool fits = list.size() <= uses.size() && list.size() + kMaxHiddenPointers >= uses.size();
    for (size_t i = list.size(); fits && i < uses.size(); ++i) {
      fits = uses[i] == ParameterUse::none && function.variables[function.parameters[i]].is_pointer;
    }
    if (fits) return list;
  }
  return {};
}

Parameter::Kind kind_of(const Variable& variable, std::string_view type, bool type_is_exact,
                        ParameterUse use) {
  if (variable.is_array || variable.bytes != bytes_of(variable.type)) return Parameter::Kind::aggregate;
  if (is_scalar_float(variable.type)) return Parameter::Kind::floating;
  if (variable.bytes == 8 && names_pointer(type)) return Parameter::Kind::pointer;
  if (type.starts_with("const ")) type.remove_prefix(6);
  if (type == "float" || type == "double") return Parameter::Kind::floating;
  if (type_is_exact || type == "int" || type == "size_t") return Parameter::Kind::integer;
  if (variable.bytes == 8 && (variable.is_pointer || use == ParameterUse::pointer))
    return Parameter::Kind::pointer;
  const bool untyped = variable.type >= Type::b16 && variable.type <= Type::b64;
  return untyped && use == ParameterUse::floating ? Parameter::Kind::floating : Parameter::Kind::integer;
}

Signature describe(const Module& module, uint32_t index, SourceReader& sources) {
  const Function& function = module.functions.at(index);
  const SourceName source_name = demangled(function.name);
  const auto uses = parameter_uses(function);
  const auto lists = sources.parameter_lists(function);
  std::vector<SourceParameter> known;
  if (source_name.parameter_types) known = from_symbol(*source_name.parameter_types, uses.size(), lists);
  const bool types_are_exact = !known.empty();
  if (known.empty()) known = from_source(lists, function, uses);
  known.resize(uses.size());

  Signature signature{.function = index, .name = source_name.name};
  uint64_t end = 0;
  for (size_t i = 0; i < uses.size(); ++i) {
    const Variable& variable = function.variables[function.parameters[i]];
    Parameter parameter{known[i].name, known[i].type,
                        kind_of(variable, known[i].type, types_are_exact, uses[i])};
    if (parameter.name.empty()) {
      const bool generated = variable.name.ends_with(fmt::format("_param_{}", i));
      parameter.name = generated ? fmt::format("arg{}", i) : variable.name;
    }
    if (parameter.type.empty()) {
      parameter.type = name_of(variable.type);
      if (variable.is_array) parameter.type += fmt::format("[{}]", variable.bytes / bytes_of(variable.type));
    }
    const uint64_t offset = (end + variable.alignment - 1) / variable.alignment * variable.alignment;
    end = offset + variable.bytes;
    if (end > std::numeric_limits<int32_t>::max()) {
      throw InputError(fmt::format("{}:{}: the parameters of {} are too large", module.files[0],
                                   function.ptx_line, signature.name));
    }
    parameter.offset = offset;
    parameter.bytes = variable.bytes;
    signature.parameters.push_back(std::move(parameter));
  }
  signature.parameter_bytes = end;
  return signature;
}

}  // namespace

Signature signature_of(const Module& module, uint32_t function) { return signature_of(module, function, {}); }

std::vector<Signature> kernels_of(const Module& module) { return kernels_of(module, {}); }

Signature signature_of(const Module& module, uint32_t function, const SourceTexts& texts) {
  SourceReader sources(module, texts);
  return describe(module, function, sources);
}

std::vector<Signature> kernels_of(const Module& module, const SourceTexts& texts) {
  SourceReader sources(module, texts);
  std::vector<Signature> kernels;
  for (uint32_t function : kernel_functions(module)) kernels.push_back(describe(module, function, sources));
  return kernels;
}

}  // namespace warpglass::ptx
