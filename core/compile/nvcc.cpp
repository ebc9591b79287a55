#include "core/compile/nvcc.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "core/compile/bounds.h"
#include "core/compile/cache.h"
#include "core/compile/diagnostics.h"
#include "core/compile/drafts.h"
#include "core/compile/process.h"
#include "core/compile/tools.h"
#include "core/ptx/toolkit_headers.h"
#include "core/support/errors.h"
#include "core/support/files.h"
#include "core/support/text.h"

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

/// The newest architecture that this nvcc knows and the device can run; failing that, the oldest.
uint64_t architecture_for(const fs::path& nvcc, uint32_t capability, const std::stop_token& stop) {
  const std::string key = "architectures " + identity_of(nvcc);
  std::optional<CacheEntry> names = find_cached(key);
  if (!names) {
    const WorkFolder folder;
    const Outcome outcome = run_program(nvcc, {"--list-gpu-arch"}, folder.path(), kToolTimeLimit, stop);
    if (!outcome.succeeded) {
      throw MissingToolError(
          fmt::format("{} does not work, or is older than CUDA 11.2; install a newer CUDA Toolkit\n{}",
                      nvcc.string(), trimmed(outcome.output)));
    }
    names = split(outcome.output, '\n');
    store_cached(key, *names);
  }
  std::vector<uint64_t> known;
  for (const std::string& name : *names) {
    if (const auto number = parse_unsigned(name.substr(name.find('_') + 1))) known.push_back(*number);
  }
  if (known.empty()) return capability;
  std::ranges::sort(known);
  const auto above = std::ranges::upper_bound(known, capability);
  return above == known.begin() ? *above : *(above - 1);
}

std::vector<std::string> includes_of(const Unit& unit) {
  std::vector<std::string> includes = {kStandInsFile};
  includes.insert(includes.end(), unit.flags.forced_includes.begin(), unit.flags.forced_includes.end());
  includes.push_back(unit.file.string());
  return includes;
}

std::string response_file_for(const Unit& unit, const std::vector<std::string>& includes) {
  std::vector<std::string> words = unit.flags.preprocessor;
  words.insert(words.end(), {"-isystem", kIncludeFolder});  // last, so that a project's own copy comes first
  for (const std::string& include : includes) words.insert(words.end(), {"-include", include});

  std::string text;
  for (const std::string& word : words) {
    if (word.find_first_of(std::string_view("\0\n\r", 3)) != std::string::npos) {
      throw InputError(
          fmt::format("the compiler cannot be given '{}', which holds a line break or a NUL", word));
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

/// The user's and the system's files in a Make rule as nvcc writes it: one a line, with blanks escaped.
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

std::optional<std::string> digest_of_files(const std::vector<std::string>& files) {
  std::string digests;
  try {
    for (const std::string& file : files) digests += digest_of(read_file(file, kMostSourceBytes));
  } catch (const InputError&) {
    return std::nullopt;
  }
  return digest_of(digests);
}

/// Runs nvcc, and again with stand-ins while its errors are of dropped names. Returns those names.
std::vector<std::string> run_nvcc(const fs::path& nvcc, const std::vector<std::string>& arguments,
                                  const Unit& unit, const fs::path& folder, const std::stop_token& stop) {
  std::vector<std::string> replaced;
  std::string defines;
  while (true) {
    write_file(folder / kStandInsFile, defines);
    const Outcome outcome = run_program(nvcc, arguments, folder, kToolTimeLimit, stop);
    if (outcome.succeeded) return replaced;
    if (outcome.timed_out) {
      throw InputError(
          fmt::format("nvcc did not finish {} in {} s", unit.file.string(), kToolTimeLimit.count()));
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

Compiled compile_cached(const Unit& unit, NvccRun command, const std::string& architecture,
                        const std::stop_token& stop) {
  std::vector<std::string>& arguments = command.arguments;
  arguments.insert(arguments.end(),
                   {unit.flags.is_debug ? "-G" : "-lineinfo", "-w", "-Xcompiler", "@flags.rsp", "-MD", "-MF",
                    "unit.d", "-o", "unit.out", command.unit_name});
  std::string key =
      joined({identity_of(command.nvcc), joined(arguments), command.response_file, command.unit_text,
              digest_of(read_text_file(unit.file, kMostSourceBytes)), digest_of(kLockHeaderText)},
             "\n");
  for (const char* name :
       {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH", "CPLUS_INCLUDE_PATH"}) {
    key.append("\n").append(environment(name));
  }
  for (const auto& [path, text] : unit.drafts) key += fmt::format("\n{} {}", path, digest_of(text));

  enum Field { output, replaced_names, headers, headers_digest, fields };
  std::optional<CacheEntry> entry = find_cached(key);
  if (!entry || entry->size() != fields ||
      digest_of_files(split((*entry)[headers], '\n')) != (*entry)[headers_digest]) {
    const WorkFolder folder;
    write_file(folder.path() / "flags.rsp", command.response_file);
    write_file(folder.path() / command.unit_name, command.unit_text);
    write_lock_header(folder.path());
    write_mirror(unit, folder.path());
    const auto start = fs::file_time_type::clock::now();
    const std::vector<std::string> replaced = run_nvcc(command.nvcc, arguments, unit, folder.path(), stop);
    std::vector<std::string> files = dependencies_in(read_file(folder.path() / "unit.d", kMostSourceBytes));
    check_drafts_were_read(unit.drafts, files, folder.path());
    for (std::string& file : files) file = with_real_paths(file, folder.path());
    std::erase_if(files, [](const std::string& file) { return !file.starts_with('/'); });
    const std::optional<std::string> digest = digest_of_files(files);
    entry = {read_file(folder.path() / "unit.out", kMostPtxBytes), joined(replaced), joined(files, "\n"),
             digest.value_or("")};
    if (!unit.drafts.empty())
      (*entry)[output] = with_real_line_table(std::move((*entry)[output]), folder.path());
    if (digest && !any_changed_since(files, start)) store_cached(key, *entry);
  }
  Compiled compiled{std::move((*entry)[output])};
  compiled.includes = split((*entry)[headers], '\n');
  std::erase_if(compiled.includes, ptx::is_toolkit_header);
  if (unit.flags.architecture.empty() && architecture != std::to_string(unit.compute_capability)) {
    compiled.notes.push_back(
        fmt::format("This nvcc does not know sm_{}, so the source was compiled for sm_{}.",
                    unit.compute_capability, architecture));
  }
  if (!(*entry)[replaced_names].empty()) {
    compiled.notes.push_back(
        fmt::format("Defined stand-ins for host names that CUDA 13 dropped: {}.", (*entry)[replaced_names]));
  }
  return compiled;
}

}  // namespace

fs::path nvcc_for(const std::string& task) {
  if (auto nvcc = find_tool("nvcc")) return *nvcc;
  throw MissingToolError(fmt::format(
      "{} needs nvcc, which was not found. Install the CUDA Toolkit (it needs no GPU) and put nvcc "
      "on the PATH or set CUDA_HOME; or open a .ptx file made elsewhere with nvcc -ptx -lineinfo",
      task));
}

std::string architecture_of(const Unit& unit, const fs::path& nvcc, const std::stop_token& stop) {
  if (!unit.flags.architecture.empty()) return unit.flags.architecture;
  return std::to_string(architecture_for(nvcc, unit.compute_capability, stop));
}

bool is_relocatable(const Flags& flags) { return std::ranges::count(flags.nvcc, "-rdc=true") != 0; }

Compiled compile_to_ptx(const Unit& unit, const std::stop_token& stop) {
  read_text_file(unit.file, kMostSourceBytes);  // a bad file is named before a missing compiler
  const fs::path nvcc = nvcc_for("opening " + unit.file.string());
  const std::string architecture = architecture_of(unit, nvcc, stop);
  const Unit seen = through_mirror(unit);
  std::vector<std::string> includes = includes_of(seen);
  includes.insert(includes.begin(), "cuda_runtime.h");
  NvccRun command{nvcc, unit.flags.nvcc, response_file_for(seen, includes), kUnitFile, unit_text_for(unit)};
  command.arguments.insert(command.arguments.end(), {"-ptx", "-arch=compute_" + architecture});
  return compile_cached(unit, std::move(command), architecture, stop);
}

// nvcc gives the response file to the host compiler again after preprocessing, so the source cannot be named
// there. Each unit has a name of its own, from which nvcc makes the names of what is private to a file.
Compiled compile_to_object(const Unit& unit, const std::stop_token& stop) {
  const fs::path nvcc = nvcc_for("building " + unit.file.string());
  const std::string architecture = architecture_of(unit, nvcc, stop);
  const std::string extension = lower_case(unit.file.extension().string());
  const bool is_c = unit.file.extension() == ".c";
  const Unit seen = through_mirror(unit);
  NvccRun command{nvcc, unit.flags.nvcc, response_file_for(seen, {}),
                  fmt::format("unit-{}{}", digest_of(unit.file.string()),
                              extension == ".cu" ? ".cu" : (is_c ? ".c" : ".cpp"))};
  if (is_c)
    std::erase_if(command.arguments, [](const std::string& flag) { return flag.starts_with("-std="); });
  for (const std::string& include : includes_of(seen)) {
    if (include.find_first_of("\"\n\r") != std::string::npos)
      throw InputError(
          fmt::format("'{}' cannot be built, since its path holds a quote or a line break", include));
    command.unit_text += fmt::format("#include \"{}\"\n", include);
  }
  // The device linker wants machine code, though only the PTX beside it is run.
  command.arguments.insert(command.arguments.end(),
                           {"-c", "-Xfatbin=-compress=false",
                            (is_relocatable(unit.flags) ? "-arch=sm_" : "-arch=compute_") + architecture});
  return compile_cached(unit, std::move(command), architecture, stop);
}

}  // namespace warpglass::compile
