#include "core/compile/source.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/compile/binary.h"
#include "core/compile/bounds.h"
#include "core/compile/compile_commands.h"
#include "core/compile/join.h"
#include "core/compile/nvcc.h"
#include "core/compile/source_texts.h"
#include "core/compile/tools.h"
#include "core/ptx/names.h"
#include "core/ptx/signature.h"

namespace warpglass::compile {
namespace {

namespace fs = std::filesystem;

void resolve_files(ptx::Module& module, const fs::path& folder) {
  for (size_t i = 1; i < module.files.size(); ++i) {
    const fs::path file = module.files[i];
    if (file.is_relative() && !file.empty()) module.files[i] = (folder / file).lexically_normal().string();
  }
}

Source compile_unit(const Unit& unit, const std::stop_token& stop) {
  constexpr int kMaxTries = 3;
  for (int tries = 1;; ++tries) {
    const auto start = fs::file_time_type::clock::now();
    Compiled compiled = compile_to_ptx(unit, stop);
    Source source =
        link_modules({{std::move(compiled.output), unit.flags.ptxas}}, unit.file.string() + ".ptx");
    source.notes = std::move(compiled.notes);
    source.includes = std::move(compiled.includes);
    keep_texts(source, unit.unsaved_files);
    // A file that was saved during the compilation may differ from the text that was compiled.
    if (tries == kMaxTries || !any_changed_since(source.includes, start)) return source;
  }
}

/// Each kernel's symbol, by its declaration. In an unnamed namespace, symbols differ from compile to compile.
std::map<std::string, std::string> symbols_of(const ptx::Module& module) {
  std::map<std::string, std::string> symbols;
  for (const uint32_t kernel : ptx::kernel_functions(module)) {
    const std::string& symbol = module.functions[kernel].name;
    const ptx::SourceName source = ptx::demangled(symbol);
    symbols[fmt::format("{}({})", source.name,
                        source.parameter_types ? joined(*source.parameter_types) : "")] = symbol;
  }
  return symbols;
}

/// nvcc reads these variables itself, but runs no ptxas when it only makes PTX.
void add_ptxas_options_of_environment(PtxasOptions& options) {
  const auto options_in = [](const char* variable) {
    Flags flags;
    add_build_flags(flags, split_command("nvcc " + environment(variable)), {});
    return flags.ptxas;
  };
  options.merge(options_in("NVCC_PREPEND_FLAGS"));
  for (const auto& [name, value] : options_in("NVCC_APPEND_FLAGS")) options[name] = value;
}

void refuse_kernels_beyond(uint32_t compute_capability, Source& source) {
  for (const uint32_t kernel : ptx::kernel_functions(source.module)) {
    const ptx::Target& target = source.part_holding(kernel).target;
    if (target.runs_on(compute_capability)) continue;
    source.module.functions[kernel].unsupported = fmt::format(
        "its PTX is for sm_{}, which needs {}, and the device has {}.{}. Choose another device with "
        "--device, or compile for sm_{}",
        target.name(), target.devices(), compute_capability / 10, compute_capability % 10,
        compute_capability);
  }
}

Source open_cuda(const fs::path& file, const Options& options, uint32_t capability,
                 const std::vector<std::string>& kernels, const std::stop_token& stop) {
  std::vector<std::string> notes;
  Unit unit{.file = unsaved_file_key(file),
            .compute_capability = capability,
            .unsaved_files = options.unsaved_files};
  unit.flags = flags_for(unit.file, options, notes);
  add_ptxas_options_of_environment(unit.flags.ptxas);
  Source source = compile_unit(unit, stop);

  // One at a time, since the kernel that appears is the only sure answer to what a name with macros,
  // aliases or default arguments means.
  std::map<std::string, std::string> instances;
  for (const std::string& name : kernels) {
    const bool is_template = name.find('<') != std::string::npos;
    if (!is_template || instances.contains(name) || !ptx::kernels_named(source.module, name).empty())
      continue;
    const std::map<std::string, std::string> before = symbols_of(source.module);
    unit.instances.push_back(name);
    source = compile_unit(unit, stop);
    for (const auto& [declaration, symbol] : symbols_of(source.module)) {
      if (!before.contains(declaration)) instances.emplace(name, declaration);
    }
  }
  for (auto& [name, declaration] : instances) declaration = symbols_of(source.module)[declaration];
  if (!instances.empty()) notes.push_back(fmt::format("Instantiated {}.", joined(unit.instances)));
  source.notes.insert(source.notes.begin(), notes.begin(), notes.end());
  source.instances = std::move(instances);
  // Any other target was chosen for the device, even where nvcc knows none that is old enough.
  if (unit.flags.architecture) refuse_kernels_beyond(capability, source);
  return source;
}

}  // namespace

const Part& Source::part_holding(uint32_t function) const {
  return *(std::ranges::upper_bound(parts, function, {}, &Part::first_function) - 1);
}

std::string_view Source::text_of(const Part& part) const {
  const size_t end = &part == &parts.back() ? ptx_text.size() : (&part + 1)->first_byte;
  return std::string_view(ptx_text).substr(part.first_byte, end - part.first_byte);
}

std::string unsaved_file_key(const fs::path& file) {
  std::error_code error;
  return (fs::weakly_canonical(fs::absolute(file, error).parent_path(), error) / file.filename()).string();
}

Source open_source(const fs::path& file, const Options& options, uint32_t compute_capability,
                   const std::vector<std::string>& kernels, const std::stop_token& stop) {
  if (std::error_code error;
      fs::file_size(file, error) == static_cast<uintmax_t>(-1))  // also folders and pipes
    throw InputError(fmt::format("cannot read {}: {}", file.string(), error.message()));
  const std::string start = first_bytes(file, 4096);
  const std::string extension = lower_case(file.extension().string());
  if (!is_binary(start) && is_cuda_source(file))
    return open_cuda(file, options, compute_capability, kernels, stop);
  Flags flags;
  add_flags(flags, options);
  Source source;
  if (is_binary(start)) {
    source = open_binary(file, flags.ptxas, compute_capability, kernels, stop);
  } else if (extension == ".ptx" || start.find(".version") != std::string::npos) {
    const auto unsaved = options.unsaved_files.find(unsaved_file_key(file));
    const std::string text =
        unsaved != options.unsaved_files.end() ? unsaved->second : read_text_file(file, kMaxPtxBytes);
    source = link_modules(modules_in(text, flags.ptxas), file.string());
  } else {
    throw InputError(fmt::format(
        "{} is not CUDA source (.cu, .cuh, .h, .cpp), PTX, or a Linux binary that holds PTX", file.string()));
  }
  resolve_files(source.module, file.parent_path());
  keep_texts(source);
  refuse_kernels_beyond(compute_capability, source);
  if (!options.flags.empty() || !options.later_flags.empty() || options.compile_commands) {
    source.notes.push_back(fmt::format(
        "{} is already compiled, so {}.", file.filename().string(),
        flags.ptxas.empty() ? "the compiler flags had no effect" : "only the flags for ptxas had an effect"));
  }
  return source;
}

}  // namespace warpglass::compile
