#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The flags of nvcc, ptxas and the host compiler that someone else's file may give. None of them names a
// program to run, code to load or a file to write.
namespace warpglass::compile {

enum class FlagUse : uint8_t {
  pass,    ///< To the tool whose flag it is.
  ignore,  ///< It does not change the code.
  refuse,  ///< Listed so that its value is named with it.
  debug,
  relocatable,
  whole_program,
  optimisation,
  macro,
  folder,
  forced_include,
  standard,
  language,
  architecture,
  generated_code,
  shared_with_ptxas,
  for_ptxas,
  for_host,
  response_file,
};

/// `choices` are separated by bars, and "#" among them is any number.
bool is_among(std::string_view word, std::string_view choices);

struct KnownFlag {
  std::string_view short_name;
  std::string_view long_name;
  FlagUse use;
  /// Empty if it takes no value. Else its choices as for is_among, or "*" for any text.
  std::string_view values;

  bool accepts(std::string_view value) const;
};

std::span<const KnownFlag> nvcc_flags();
std::span<const KnownFlag> ptxas_flags();

struct Flag {
  const KnownFlag* known = nullptr;
  std::string value;
};

/// Reads the flag at words[at], and moves `at` to its last word.
Flag take_flag(std::span<const KnownFlag> table, const std::vector<std::string>& words, size_t& at);

/// FlagUse::pass or ignore for a flag of GCC or Clang that is on the list.
std::optional<FlagUse> use_of_host_flag(std::string_view word);

}  // namespace warpglass::compile
