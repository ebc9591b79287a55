#include "core/report/compare/pairing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "core/report/compare/conditions.h"
#include "core/report/derived.h"
#include "core/report/document/readable.h"

namespace warpglass::report {
namespace {

bool is_word_part(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// A name's words and punctuation, normalised where demanglers differ: "f<(int)4, true>" and "f<4u, 1>".
std::string plain_spelling(std::string_view name) {
  std::string plain;
  while (!name.empty()) {
    const size_t close = name[0] == '(' ? name.find_first_of("()", 1) : std::string_view::npos;
    if (close != std::string_view::npos && name.find_first_of("-0123456789", close) == close + 1) {
      name.remove_prefix(close + 1);
    }
    const auto length = static_cast<size_t>(std::ranges::find_if_not(name, is_word_part) - name.begin());
    std::string_view word = name.substr(0, std::max<size_t>(1, length));
    name.remove_prefix(word.size());
    if (word[0] >= '0' && word[0] <= '9') word = word.substr(0, word.find_first_of("uUlL"));
    if (word == "true" || word == "false") word = word == "true" ? "1" : "0";
    if (word != " ") plain += word;
  }
  return plain;
}

/// ncu may print a name without its template arguments, without some of its namespaces, or cut short.
struct KernelName {
  std::string scope;  ///< With "::" at both ends.
  std::string function;
  std::string arguments;
  bool is_cut = false;

  explicit KernelName(const Kernel& kernel) : is_cut(kernel.name.find(kNameCut) != std::string::npos) {
    std::string plain = plain_spelling(kernel.name.substr(0, kernel.name.find(kNameCut)));
    if (is_cut) plain = plain.substr(0, plain.find('('));  // a cast that has lost its number
    const size_t bracket = std::min(plain.find('<'), plain.size());
    const size_t colon = plain.rfind(':', bracket);
    const size_t start = colon == std::string::npos ? 0 : colon + 1;
    scope = fmt::format("::{}", plain.substr(0, start));
    function = plain.substr(start, bracket - start);
    arguments = plain.substr(bracket);
  }

  auto operator<=>(const KernelName&) const = default;

  /// Whether this cut name is the start of the other, from any of its namespaces on.
  bool starts(const KernelName& other) const {
    const std::string whole = other.scope + other.function + other.arguments;
    return is_cut && whole.find(scope + function + arguments) <= other.scope.size() - 2;
  }

  bool may_be(const KernelName& other) const {
    if (starts(other) || other.starts(*this)) return true;
    return function == other.function && (scope.ends_with(other.scope) || other.scope.ends_with(scope)) &&
           (arguments.empty() || other.arguments.empty() || arguments == other.arguments);
  }
};

/// Names pair in this order, so that a loose match never takes a launch from a better one.
enum class Likeness { same, same_function, cut };

/// A parameter that only one of the kernels has is part of an edit, unless the kernels differ too.
std::optional<Mismatch> argument_mismatch(const Kernel& left, const Kernel& right, bool is_same_kernel) {
  if (!left.arguments || !right.arguments || left.arguments == right.arguments) return std::nullopt;
  for (const auto& [name, value] : *left.arguments) {
    const auto other = right.arguments->find(name);
    if (other == right.arguments->end() || other->second == value) continue;
    return Mismatch{"arguments",
                    fmt::format("The arguments differ: {} is {} and {}.", name, value, other->second)};
  }
  return is_same_kernel ? std::nullopt : std::optional(Mismatch{"arguments", "The parameters differ."});
}

std::optional<Mismatch> size_mismatch(const std::string& key, const Kernel& left, const Kernel& right,
                                      Dim3 Kernel::* size) {
  const auto total = [&](const Kernel& kernel) {
    return kernel.*size != kUnknownSize ? static_cast<double>(volume(kernel.*size))
                                        : value_of(kernel.counters, fmt::format("launch__{}_size", key));
  };
  const auto text = [&](const Kernel& kernel) {
    return kernel.*size != kUnknownSize ? readable_size(kernel.*size)
                                        : fmt::format("{} in total", *total(kernel));
  };
  const bool has_shapes = left.*size != kUnknownSize && right.*size != kUnknownSize;
  const bool differs =
      has_shapes ? left.*size != right.*size : total(left) && total(right) && total(left) != total(right);
  if (!differs) return std::nullopt;
  return Mismatch{key, fmt::format("The {}s differ: {} and {}.", key, text(left), text(right))};
}

/// "A100" of "NVIDIA A100-SXM4-40GB"; empty if the title is not one of NVIDIA's.
std::string model_number(std::string_view title) {
  const size_t digit = title.find_first_of("0123456789");
  if (digit == std::string_view::npos || !(title.starts_with("NVIDIA ") || title.starts_with("Tesla ")))
    return {};
  const size_t start = title.rfind(' ', digit) + 1;
  return std::string(title.substr(start, title.find_first_of(" -", digit) - start));
}

bool devices_differ(const Report& left, const Report& right) {
  const Device& a = left.device;
  const Device& b = right.device;
  if (left.origin == Origin::predicted && right.origin == Origin::predicted &&
      (a.name != b.name || a.settings != b.settings))
    return true;
  return are_different_gpus(a, b);
}

std::string device_details(const Device& device) {
  std::string text = device_label(device);
  if (device.sm_count > 0) text += fmt::format(" ({})", counted(device.sm_count, "SM"));
  return text;
}

}  // namespace

bool are_different_gpus(const Device& a, const Device& b) {
  const auto differ = []<typename T>(const T& one, const T& other) {
    return one != T{} && other != T{} && one != other;
  };
  return differ(a.compute_capability, b.compute_capability) || differ(a.sm_count, b.sm_count) ||
         differ(model_number(a.title), model_number(b.title));
}

std::vector<LaunchPair> pair_launches(const Report& left, const Report& right) {
  if (left.kernels.size() == 1 && right.kernels.size() == 1) return {{0, 0}};
  std::map<std::string_view, KernelName> parsed;  // a profile may have 100,000 launches of a few kernels
  const auto name_of = [&](const Kernel& kernel) -> const KernelName& {
    return parsed.try_emplace(kernel.name, kernel).first->second;
  };
  // The right's launches that are still free: by function, then by whole name.
  std::map<std::string, std::map<KernelName, std::set<size_t>>> free;
  for (size_t i = 0; i < right.kernels.size(); ++i) {
    const KernelName& name = name_of(right.kernels[i]);
    free[name.function][name].insert(i);
  }
  const auto earliest_for = [&](const KernelName& name, Likeness likeness) {
    std::set<size_t>* earliest = nullptr;
    const auto [first, last] =
        likeness == Likeness::cut ? std::pair(free.begin(), free.end()) : free.equal_range(name.function);
    for (auto function = first; function != last; ++function) {
      for (auto& [other, launches] : function->second) {
        if (launches.empty() || !(likeness == Likeness::same ? name == other : name.may_be(other))) continue;
        if (!earliest || *launches.begin() < *earliest->begin()) earliest = &launches;
      }
    }
    return earliest;
  };
  std::vector<LaunchPair> pairs;
  std::vector<bool> is_paired(left.kernels.size());
  for (const Likeness likeness : {Likeness::same, Likeness::same_function, Likeness::cut}) {
    const auto is_cut = [](const auto& entry) { return entry.second.is_cut; };
    if (likeness == Likeness::cut && std::ranges::none_of(parsed, is_cut)) break;
    for (size_t i = 0; i < left.kernels.size(); ++i) {
      std::set<size_t>* earliest = is_paired[i] ? nullptr : earliest_for(name_of(left.kernels[i]), likeness);
      if (!earliest) continue;
      pairs.push_back({i, earliest->extract(earliest->begin()).value()});
      is_paired[i] = true;
    }
  }
  std::ranges::sort(pairs);
  return pairs;
}

std::vector<Mismatch> mismatches_of(const Report& left, const Report& right, LaunchPair pair) {
  const Kernel& a = left.kernels[pair.left];
  const Kernel& b = right.kernels[pair.right];
  std::vector<Mismatch> mismatches;
  const bool is_same_kernel = KernelName(a).may_be(KernelName(b));
  if (!is_same_kernel)
    mismatches.push_back({"name", fmt::format("The kernels differ: {} and {}.", a.name, b.name)});
  if (const auto grid = size_mismatch("grid", a, b, &Kernel::grid)) mismatches.push_back(*grid);
  if (const auto block = size_mismatch("block", a, b, &Kernel::block)) mismatches.push_back(*block);
  if (const auto arguments = argument_mismatch(a, b, is_same_kernel)) mismatches.push_back(*arguments);
  if (devices_differ(left, right)) {
    mismatches.push_back({"device", fmt::format("The devices differ: {} and {}.", device_details(left.device),
                                                device_details(right.device))});
  } else if (const auto clocks = clock_difference(a, b)) {
    mismatches.push_back({"clocks", *clocks});
  }
  return mismatches;
}

}  // namespace warpglass::report
