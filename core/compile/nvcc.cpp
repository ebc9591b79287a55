#include "core/compile/nvcc.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "core/base/child_process.h"
#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/work_folder.h"
#include "core/compile/bounds.h"
#include "core/compile/cache.h"
#include "core/compile/diagnostics.h"
#include "core/compile/headers.h"
#include "core/compile/ptxas_options.h"
#include "core/compile/toolkit.h"
#include "core/compile/tools.h"
#include "core/compile/unsaved_files.h"
#include "core/ptx/toolkit_headers.h"

// nvcc hands its arguments to a shell. So it sees only fixed words and the names of files written here, and
// all of the user's text, the source's own path included, is in a response file that the preprocessor reads.
namespace warpglass::compile {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUnitFile = "warpglass-instances.cu";
constexpr const char* kStandInsFile = "warpglass-stand-ins.h";
constexpr const char* kIncludeFolder = "warpglass-include";
constexpr const char* kLockHeaderFile = "warpglass-include/warpglass/lock.cuh";
constexpr const char* kLockHeaderText =
#include "resources/lock_header.inc"
    ;

/// nvcc reads the file itself, and cannot read UTF-16.
std::string read_source(const fs::path& file) {
  std::string bytes = read_file(file, kMaxSourceBytes);
  if (is_utf16(bytes))
    throw InputError(fmt::format("{} is saved as UTF-16; save it as UTF-8", file.string()));
  return bytes;
}

std::vector<std::string> includes_of(const Unit& unit) {
  std::vector<std::string> includes = {kStandInsFile};
  includes.insert(includes.end(), unit.flags.forced_includes.begin(), unit.flags.forced_includes.end());
  includes.push_back(unit.file.string());
  return includes;
}

std::string response_file_for(const Unit& unit, const std::vector<std::string>& includes) {
  std::vector<std::string> words = unit.flags.preprocessor;
  words.insert(words.end(), unit.flags.host.begin(), unit.flags.host.end());
  words.insert(words.end(), {"-isystem", kIncludeFolder});  // last, so that a project's own copy comes first
  for (const std::string& include : includes) words.insert(words.end(), {"-include", include});

  std::string text;
  for (const std::string& word : words) {
    if (word.find_first_of(std::string_view("\0\n\r", 3)) != std::string::npos) {
      throw InputError(
          fmt::format("the compiler cannot be given '{}', because it contains a line break or a NUL", word));
    }
    text += '"';
    for (const char c : word) text.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
    text += "\"\n";
  }
  return text;
}

std::string unit_text_for(const Unit& unit) {
  std::string text;
  for (size_t i = 0; i < unit.instances.size(); ++i) {
    const std::string& name = unit.instances[i];
    const auto is_plain = [](unsigned char c) {
      return std::isalnum(c) != 0 || std::string_view("_:<>, *&()+-.").find(c) != std::string_view::npos;
    };
    if (!std::ranges::all_of(name, is_plain))
      throw InputError(fmt::format("'{}' is not a kernel's name", name));
    text += fmt::format("void* warpglass_instance_{} = (void*)&{};\n", i, name);
  }
  return text;
}

void write_lock_header(const fs::path& folder) {
  const fs::path file = folder / kLockHeaderFile;
  std::error_code ignored;  // write_file names the path if the folder is missing
  fs::create_directories(file.parent_path(), ignored);
  write_file(file, kLockHeaderText);
}

/// The user's and the system's files in a Make rule as nvcc writes it: one per line, with spaces escaped.
std::vector<std::string> dependencies_in(const std::string& rule) {
  std::vector<std::string> files;
  for (std::string& line : split(rule, '\n')) {
    if (line.ends_with(" \\")) line.resize(line.size() - 2);
    for (size_t at = 0; (at = line.find("\\ ", at)) != std::string::npos;) line.erase(at, 1);
    const bool is_written_here = line.ends_with(kStandInsFile) || line.ends_with(kLockHeaderFile);
    if (line.find('/') != std::string::npos && !is_written_here) files.push_back(line);
  }
  return files;
}

/// Runs nvcc, and retries with stand-ins while its errors are about names that CUDA 13 removed. Returns those
/// names.
std::vector<std::string> run_nvcc(const fs::path& nvcc, const std::vector<std::string>& arguments,
                                  const Unit& unit, const fs::path& folder, const std::stop_token& stop) {
  std::vector<std::string> replaced;
  std::string defines;
  while (true) {
    write_file(folder / kStandInsFile, defines);
    const ProcessResult outcome = run_program(nvcc, arguments, folder, kToolTimeLimit, stop);
    if (outcome.succeeded) return replaced;
    if (outcome.timed_out) {
      throw InputError(fmt::format("nvcc did not finish compiling {} within {} s", unit.file.string(),
                                   kToolTimeLimit.count()));
    }
    if (outcome.output.find("Failed to preprocess host compiler") != std::string::npos) {
      throw MissingToolError(
          fmt::format("nvcc needs a host compiler; install g++\n{}", trimmed(outcome.output)));
    }
    const size_t before = replaced.size();
    for (const auto& [name, stand_in] : dropped_names_in(outcome.output)) {
      if (std::ranges::find(replaced, name) != replaced.end()) continue;
      replaced.push_back(name);
      defines += fmt::format("#define {} {}\n", name, stand_in);
    }
    if (replaced.size() == before) {
      const std::string task =
          unit.instances.empty() ? "compile" : fmt::format("instantiate {} in", unit.instances.back());
      throw InputError(fmt::format("nvcc cannot {} {}:\n{}", task, unit.file.string(),
                                   readable_errors(with_real_paths(outcome.output, folder))));
    }
  }
}

/// One run of nvcc, on files that are written for it.
struct NvccRun {
  fs::path nvcc;
  std::vector<std::string> arguments;
  std::string response_file;
  std::string unit_name;
  std::string unit_text;
};

/// The flags for a CUDA source. nvcc knows a standard only by its ISO name and year.
std::vector<std::string> cuda_arguments(const Flags& flags) {
  std::vector<std::string> arguments = flags.nvcc;
  if (flags.cpp_standard.empty()) return arguments;
  static const std::map<std::string, std::string> years = {
      {"98", "03"}, {"0x", "11"}, {"1y", "14"}, {"1z", "17"}, {"2a", "20"}, {"2b", "23"}, {"2c", "26"}};
  const std::string year = flags.cpp_standard.substr(flags.cpp_standard.size() - 2);
  arguments.push_back("-std=c++" + (years.contains(year) ? years.at(year) : year));
  return arguments;
}

std::string language_of(const Unit& unit) {
  if (!unit.flags.language.empty()) return unit.flags.language;
  if (unit.file.extension() == ".c") return "c";
  return lower_case(unit.file.extension().string()) == ".cu" ? "cu" : "c++";
}

std::string include_line(const std::string& path) {
  const bool has_quote = path.find('"') != std::string::npos;
  if (path.find_first_of(has_quote ? ">\n\r" : "\n\r") != std::string::npos) {
    throw InputError(fmt::format(
        "'{}' cannot be built, because its path contains a line break, or both a quote and a '>'", path));
  }
  return has_quote ? fmt::format("#include <{}>\n", path) : fmt::format("#include \"{}\"\n", path);
}

/// Fills in the output, the includes and further notes of `compiled`.
Compiled compile_cached(const Unit& unit, NvccRun command, Compiled compiled, const std::stop_token& stop) {
  std::vector<std::string>& arguments = command.arguments;
  arguments.insert(arguments.end(),
                   {unit.flags.is_debug ? "-G" : "-lineinfo", "-w", "-Xcompiler", "@flags.rsp", "-MD", "-MF",
                    "unit.d", "-o", "unit.out", command.unit_name});
  std::string key = joined({identity_of(command.nvcc), joined(arguments), command.response_file,
                            command.unit_text, digest_of(read_source(unit.file)), digest_of(kLockHeaderText)},
                           "\n");
  for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH", "C_INCLUDE_PATH",
                           "CPLUS_INCLUDE_PATH"}) {
    key.append("\n").append(environment(name));
  }
  if (const auto host = find_tool("gcc")) key.append("\n").append(identity_of(*host));
  for (const auto& [path, text] : unit.unsaved_files) key += fmt::format("\n{} {}", path, digest_of(text));

  enum Field { output, replaced_names, headers, headers_digest, fields };
  std::optional<CacheEntry> entry = find_cached(key);
  std::optional<HeaderState> state;
  if (entry && entry->size() == fields) state = header_state(split((*entry)[headers], '\n'), unit.flags);
  if (!state || state->digest != (*entry)[headers_digest]) {
    const WorkFolder folder;
    write_file(folder.path() / "flags.rsp", command.response_file);
    write_file(folder.path() / command.unit_name, command.unit_text);
    write_lock_header(folder.path());
    write_mirror(unit, folder.path());
    const auto start = fs::file_time_type::clock::now();
    const std::vector<std::string> replaced = run_nvcc(command.nvcc, arguments, unit, folder.path(), stop);
    std::vector<std::string> files = dependencies_in(read_file(folder.path() / "unit.d", kMaxSourceBytes));
    check_unsaved_files_were_read(unit.unsaved_files, files, folder.path());
    for (std::string& file : files) file = with_real_paths(file, folder.path());
    std::erase_if(files, [](const std::string& file) { return !file.starts_with('/'); });
    state = header_state(files, unit.flags);
    entry = {read_file(folder.path() / "unit.out", kMaxPtxBytes), joined(replaced), joined(files, "\n"),
             state ? state->digest : ""};
    if (!unit.unsaved_files.empty())
      (*entry)[output] = with_real_line_table(std::move((*entry)[output]), folder.path());
    if (state && !any_changed_since(state->files, start)) store_cached(key, *entry);
  }
  compiled.output = std::move((*entry)[output]);
  compiled.includes = split((*entry)[headers], '\n');
  std::erase_if(compiled.includes, ptx::is_toolkit_header);
  if (!(*entry)[replaced_names].empty()) {
    compiled.notes.push_back(fmt::format("Defined stand-ins for host API names that CUDA 13 removed: {}.",
                                         (*entry)[replaced_names]));
  }
  return compiled;
}

}  // namespace

Compiled compile_to_ptx(const Unit& unit, const std::stop_token& stop) {
  read_source(unit.file);  // so that a bad file is reported before a missing compiler
  const Toolkit toolkit = toolkit_for("opening " + unit.file.string(), stop);
  Compiled compiled;
  compiled.target = target_for(toolkit, unit.flags, unit.compute_capability, compiled.notes);
  const Unit seen = through_mirror(unit);
  std::vector<std::string> includes = includes_of(seen);
  includes.insert(includes.begin(), "cuda_runtime.h");
  NvccRun command{toolkit.nvcc, cuda_arguments(unit.flags), response_file_for(seen, includes), kUnitFile,
                  unit_text_for(unit)};
  command.arguments.insert(command.arguments.end(), {"-ptx", "-arch=compute_" + compiled.target.name()});
  return compile_cached(unit, std::move(command), std::move(compiled), stop);
}

// nvcc gives the response file to the host compiler again after preprocessing, so the source cannot be named
// there. Each unit has a name of its own, from which nvcc makes the names of what is private to a file.
Compiled compile_to_object(const Unit& unit, const std::stop_token& stop) {
  const Toolkit toolkit = toolkit_for("building " + unit.file.string(), stop);
  const std::string language = language_of(unit);
  const Unit seen = through_mirror(unit);
  Compiled compiled;
  NvccRun command{.nvcc = toolkit.nvcc,
                  .response_file = response_file_for(seen, {}),
                  .unit_name = fmt::format("unit-{}.{}", digest_of(unit.file.string()),
                                           language == "c++" ? "cpp" : language)};
  for (const std::string& include : includes_of(seen)) command.unit_text += include_line(include);
  std::vector<std::string>& arguments = command.arguments;
  if (language == "cu") {
    compiled.target = target_for(toolkit, unit.flags, unit.compute_capability, compiled.notes);
    arguments = cuda_arguments(unit.flags);
    // nvcc stores these beside the PTX, where the running program's are read.
    if (!unit.flags.ptxas.empty()) arguments.push_back("-Xptxas=" + joined(words_of(unit.flags.ptxas), ","));
    const auto generate = [&](const char* kind) {
      arguments.push_back(
          fmt::format("-gencode=arch=compute_{0},code={1}_{0}", compiled.target.name(), kind));
    };
    generate("compute");
    // The device linker wants machine code, though only the PTX beside it is run.
    if (std::ranges::count(arguments, "-rdc=true") != 0) generate("sm");
  } else {
    arguments = unit.flags.nvcc;
    const std::string& standard = language == "c" ? unit.flags.c_standard : unit.flags.cpp_standard;
    if (!standard.empty()) arguments.push_back("-Xcompiler=-std=" + standard);
  }
  arguments.insert(arguments.end(), {"-c", "-Xfatbin=-compress=false"});
  return compile_cached(unit, std::move(command), std::move(compiled), stop);
}

}  // namespace warpglass::compile
