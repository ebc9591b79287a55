#include "core/predict/whatif/spec.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace warpglass::whatif {
namespace {

constexpr const char* kValidForms = R"(The forms are:
  soa:BUFFER[:RECORD_BYTES]         one array for each field of the records
  reorder:BUFFER                    threads grouped by the type tag that each reads there
  fuse:TEMPORARY_BUFFER             the launches that write and read it, as one
  pad:ARRAY:ROW_BYTES:EXTRA_BYTES   longer rows in a shared array or a buffer
  blocks:tiles:WIDTH[:HEIGHT]       blocks started tile by tile
  blocks:sharing                    blocks that share data, on one SM)";

struct Grammar {
  std::string_view opening;
  std::string_view second;  ///< Empty where a name goes there.
  Spec::Kind kind;
  size_t min_numbers;
  size_t max_numbers;
  uint32_t largest;
};

constexpr std::array kGrammars{Grammar{"soa", "", Spec::Kind::soa, 0, 1, 1 << 16},
                               Grammar{"reorder", "", Spec::Kind::reorder, 0, 0, 0},
                               Grammar{"fuse", "", Spec::Kind::fuse, 0, 0, 0},
                               Grammar{"pad", "", Spec::Kind::pad, 2, 2, 1 << 30},
                               Grammar{"blocks", "tiles", Spec::Kind::block_tiles, 1, 2, 1 << 16},
                               Grammar{"blocks", "sharing", Spec::Kind::block_sharing, 0, 0, 0}};

Spec parse_spec(const std::string& text) {
  Spec spec{.text = text};
  const std::vector<std::string> words = split(text, ':');
  const auto* grammar = std::ranges::find_if(kGrammars, [&](const Grammar& one) {
    return words.size() >= 2 && lower_case(words[0]) == one.opening &&
           (one.second.empty() ? !words[1].empty() : lower_case(words[1]) == one.second);
  });
  if (grammar == kGrammars.end() || words.size() < 2 + grammar->min_numbers ||
      words.size() > 2 + grammar->max_numbers) {
    spec.reject("there is no such what-if");
  }
  spec.kind = grammar->kind;
  if (grammar->second.empty()) spec.name = words[1];
  for (size_t i = 2; i < words.size(); ++i) {
    const uint64_t number = parse_unsigned(words[i]).value_or(0);
    if (number == 0 || number > grammar->largest)
      spec.reject(fmt::format("'{}' is not a whole number from 1 to {}", words[i], grammar->largest));
    spec.numbers.push_back(number);
  }
  return spec;
}

/// Two what-ifs with the same subject would each undo the other.
std::pair<Spec::Kind, std::string> subject_of(const Spec& spec) {
  using enum Spec::Kind;
  if (spec.kind == reorder) return {reorder, ""};
  return {spec.kind == pad ? soa : spec.kind == block_sharing ? block_tiles : spec.kind, spec.name};
}

}  // namespace

void Spec::refuse(const std::string& why) const {
  throw InputError(fmt::format("what-if {}: {}", text, why));
}

void Spec::reject(const std::string& why) const { refuse(fmt::format("{}. {}", why, kValidForms)); }

std::vector<Spec> parse_specs(const std::vector<std::string>& texts) {
  std::vector<Spec> specs;
  for (const std::string& text : texts) {
    const Spec spec = parse_spec(text);
    const auto rival = std::ranges::find(specs, subject_of(spec), subject_of);
    if (rival != specs.end()) spec.refuse(fmt::format("it cannot be combined with {}", rival->text));
    specs.push_back(spec);
  }
  std::ranges::stable_sort(specs, {}, &Spec::kind);
  return specs;
}

}  // namespace warpglass::whatif
