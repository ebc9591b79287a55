#include "core/compile/source_texts.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/compile/bounds.h"
#include "core/ptx/toolkit_headers.h"

namespace warpglass::compile {
namespace {

constexpr uint64_t kMaxQuotedFileBytes = 16 << 20;

bool ends_in_any(const std::filesystem::path& file, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, lower_case(file.extension().string())) != 0;
}

bool has_source_extension(const std::filesystem::path& file) {
  return is_cuda_source(file) || ends_in_any(file, {".py", ".rs", ".jl"});
}

}  // namespace

bool is_cuda_source(const std::filesystem::path& file) {
  return ends_in_any(file, {".cu", ".cuh", ".cuda", ".h", ".hh", ".hpp", ".hxx", ".inl", ".inc", ".c", ".cc",
                            ".cpp", ".cxx"});
}

void check_output_name(const std::filesystem::path& path) {
  if (is_stream(path)) return;
  for (const std::filesystem::path& name : {path, resolve_links(path)}) {
    if (has_source_extension(name) || ends_in_any(name, {".ptx", ".toml"}))
      throw InputError(fmt::format(
          "will not write output to {}, because its extension is that of an input file", name.string()));
  }
}

std::optional<std::string> read_if_source(const std::filesystem::path& file) {
  std::error_code error;
  if (!has_source_extension(file) || !has_source_extension(std::filesystem::canonical(file, error)))
    return std::nullopt;
  try {
    std::string text = read_text_file(file, kMaxQuotedFileBytes);
    if (text.find('\0') == std::string::npos) return text;
  } catch (const InputError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

void keep_texts(Source& source, const UnsavedFiles& unsaved_files) {
  uint64_t bytes = 0;
  for (size_t i = 1; i < source.module.files.size() && bytes < kMaxSourceBytes; ++i) {
    const std::string& file = source.module.files[i];
    if (source.texts.contains(file) || ptx::is_toolkit_header(file)) continue;
    const auto unsaved =
        unsaved_files.empty() ? unsaved_files.end() : unsaved_files.find(unsaved_file_key(file));
    if (auto text = unsaved != unsaved_files.end() ? unsaved->second : read_if_source(file)) {
      bytes += text->size();
      source.texts[file] = std::move(*text);
    }
  }
}

}  // namespace warpglass::compile
