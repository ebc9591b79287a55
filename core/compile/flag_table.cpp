#include "core/compile/flag_table.h"

#include <fnmatch.h>

#include <algorithm>

#include "core/base/text.h"

namespace warpglass::compile {
namespace {

constexpr std::string_view kBoolean = "true|false";
constexpr std::string_view kFastCompileLevels = "0|min|mid|max";
constexpr std::string_view kLoadOperators = "ca|cg|cs|lu|cv";
constexpr std::string_view kStoreOperators = "wb|cg|cs|wt";

constexpr KnownFlag kNvccFlags[] = {
    {"-D", "--define-macro", FlagUse::macro, "*"},
    {"-U", "--undefine-macro", FlagUse::macro, "*"},
    {"-I", "--include-path", FlagUse::folder, "*"},
    {"-isystem", "--system-include", FlagUse::folder, "*"},
    {"-iquote", "", FlagUse::folder, "*"},
    {"-idirafter", "", FlagUse::folder, "*"},
    {"-include", "--pre-include", FlagUse::forced_include, "*"},
    {"-std", "--std", FlagUse::standard, "*"},
    {"-x", "--x", FlagUse::language, "c|c++|cu|cuda"},
    {"-O", "--optimize", FlagUse::optimisation, "|0|1|2|3|4|5|s|g|z|fast"},
    {"-G", "--device-debug", FlagUse::debug, ""},
    {"-arch", "--gpu-architecture", FlagUse::architecture, "*"},
    {"--cuda-gpu-arch", "--offload-arch", FlagUse::generated_code, "*"},
    {"-gencode", "--generate-code", FlagUse::generated_code, "*"},
    {"-dc", "--device-c", FlagUse::relocatable, ""},
    {"-dw", "--device-w", FlagUse::whole_program, ""},
    {"-maxrregcount", "--maxrregcount", FlagUse::shared_with_ptxas, "#"},
    {"-fmad", "--fmad", FlagUse::shared_with_ptxas, kBoolean},
    {"-Ofc", "--Ofast-compile", FlagUse::shared_with_ptxas, kFastCompileLevels},
    {"-Xptxas", "--ptxas-options", FlagUse::for_ptxas, "*"},
    {"-Xcompiler", "--compiler-options", FlagUse::for_host, "*"},
    {"-optf", "--options-file", FlagUse::response_file, "*"},

    {"-use_fast_math", "--use_fast_math", FlagUse::pass, ""},
    {"-ftz", "--ftz", FlagUse::pass, kBoolean},
    {"-prec-div", "--prec-div", FlagUse::pass, kBoolean},
    {"-prec-sqrt", "--prec-sqrt", FlagUse::pass, kBoolean},
    {"-rdc", "--relocatable-device-code", FlagUse::pass, kBoolean},
    {"-dopt", "--dopt", FlagUse::pass, "on"},
    {"-restrict", "--restrict", FlagUse::pass, ""},
    {"-extra-device-vectorization", "--extra-device-vectorization", FlagUse::pass, ""},
    {"-jtd", "--jump-table-density", FlagUse::pass, "#"},
    {"-device-stack-protector", "--device-stack-protector", FlagUse::pass, kBoolean},
    {"-keep-device-functions", "--keep-device-functions", FlagUse::pass, ""},
    {"-default-stream", "--default-stream", FlagUse::pass, "legacy|null|per-thread"},
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr", FlagUse::pass, ""},
    {"-extended-lambda", "--extended-lambda", FlagUse::pass, ""},
    {"-expt-extended-lambda", "--expt-extended-lambda", FlagUse::pass, ""},
    {"-ftemplate-depth", "--ftemplate-depth", FlagUse::pass, "#"},
    {"-noeh", "--no-exceptions", FlagUse::pass, ""},
    {"-nohdinitlist", "--no-host-device-initializer-list", FlagUse::pass, ""},
    {"-nohdmoveforward", "--no-host-device-move-forward", FlagUse::pass, ""},
    {"-static-global-template-stub", "--static-global-template-stub", FlagUse::pass, kBoolean},
    {"-device-entity-has-hidden-visibility", "--device-entity-has-hidden-visibility", FlagUse::pass,
     kBoolean},
    {"-allow-unsupported-compiler", "--allow-unsupported-compiler", FlagUse::pass, ""},

    // These come along when a build's flags are pasted.
    {"-c", "--compile", FlagUse::ignore, ""},
    {"-ptx", "--ptx", FlagUse::ignore, ""},
    {"-cubin", "--cubin", FlagUse::ignore, ""},
    {"-fatbin", "--fatbin", FlagUse::ignore, ""},
    {"-o", "--output-file", FlagUse::ignore, "*"},
    {"-code", "--gpu-code", FlagUse::ignore, "*"},
    {"-g", "--debug", FlagUse::ignore, ""},
    {"-lineinfo", "--generate-line-info", FlagUse::ignore, ""},
    {"-src-in-ptx", "--source-in-ptx", FlagUse::ignore, ""},
    {"-m64", "--m64", FlagUse::ignore, ""},
    {"-w", "--disable-warnings", FlagUse::ignore, ""},
    {"-v", "--verbose", FlagUse::ignore, ""},
    {"-res-usage", "--resource-usage", FlagUse::ignore, ""},
    {"-keep", "--keep", FlagUse::ignore, ""},
    {"-keep-dir", "--keep-dir", FlagUse::ignore, "*"},
    {"-t", "--threads", FlagUse::ignore, "#"},
    {"-split-compile", "--split-compile", FlagUse::ignore, "#"},
    {"-cudart", "--cudart", FlagUse::ignore, "none|shared|static"},
    {"-compress-mode", "--compress-mode", FlagUse::ignore, "*"},
    {"-Xfatbin", "--fatbin-options", FlagUse::ignore, "*"},
    {"-Werror", "--Werror", FlagUse::ignore, "*"},
    {"-diag-suppress", "--diag-suppress", FlagUse::ignore, "*"},
    {"-diag-warn", "--diag-warn", FlagUse::ignore, "*"},
    {"-diag-error", "--diag-error", FlagUse::ignore, "*"},
    {"-MD", "--generate-dependencies-with-compile", FlagUse::ignore, ""},
    {"-MMD", "--generate-nonsystem-dependencies-with-compile", FlagUse::ignore, ""},
    {"-MP", "--generate-dependency-targets", FlagUse::ignore, ""},
    {"-MF", "--dependency-output", FlagUse::ignore, "*"},
    {"-MT", "--dependency-target-name", FlagUse::ignore, "*"},
    {"-forward-unknown-to-host-compiler", "--forward-unknown-to-host-compiler", FlagUse::ignore, ""},
    {"-forward-unknown-to-host-linker", "--forward-unknown-to-host-linker", FlagUse::ignore, ""},
    {"-forward-unknown-opts", "--forward-unknown-opts", FlagUse::ignore, ""},

    {"-ccbin", "--compiler-bindir", FlagUse::refuse, "*"},
    {"-sanitize", "--sanitize", FlagUse::refuse, "*"},
    {"-imacros", "", FlagUse::refuse, "*"},
    {"-Xcudafe", "", FlagUse::refuse, "*"},
    {"-Xcicc", "", FlagUse::refuse, "*"},
    {"-Xclang", "", FlagUse::refuse, "*"},
    {"-Xpreprocessor", "", FlagUse::refuse, "*"},
    {"-Xassembler", "", FlagUse::refuse, "*"},
    {"-Xlinker", "--linker-options", FlagUse::refuse, "*"},
    {"-Xnvlink", "--nvlink-options", FlagUse::refuse, "*"},
};

constexpr KnownFlag kPtxasFlags[] = {
    {"-dlcm", "--def-load-cache", FlagUse::pass, kLoadOperators},
    {"-flcm", "--force-load-cache", FlagUse::pass, kLoadOperators},
    {"-dscm", "--def-store-cache", FlagUse::pass, kStoreOperators},
    {"-fscm", "--force-store-cache", FlagUse::pass, kStoreOperators},
    {"-maxrregcount", "--maxrregcount", FlagUse::pass, "#|archmin|archmax"},
    {"-maxntid", "--maxntid", FlagUse::pass, "#"},
    {"-minnctapersm", "--minnctapersm", FlagUse::pass, "#"},
    {"-regUsageLevel", "--register-usage-level", FlagUse::pass, "#"},
    {"-override-directive-values", "--override-directive-values", FlagUse::pass, ""},
    {"-O", "--opt-level", FlagUse::pass, "0|1|2|3|4"},
    {"-Ofc", "--Ofast-compile", FlagUse::pass, kFastCompileLevels},
    {"-fmad", "--fmad", FlagUse::pass, kBoolean},
    {"-allow-expensive-optimizations", "--allow-expensive-optimizations", FlagUse::pass, kBoolean},
    {"-disable-optimizer-consts", "--disable-optimizer-constants", FlagUse::pass, ""},
    {"-no-bb-merge", "--dont-merge-basicblocks", FlagUse::pass, ""},
    {"-ret-end", "--return-at-end", FlagUse::pass, ""},
    {"-device-stack-protector", "--device-stack-protector", FlagUse::pass, kBoolean},
    {"-c", "--compile-only", FlagUse::ignore, ""},
    {"-g", "--device-debug", FlagUse::ignore, ""},
    {"-lineinfo", "--generate-line-info", FlagUse::ignore, ""},
    {"-v", "--verbose", FlagUse::ignore, ""},
    {"-w", "--disable-warnings", FlagUse::ignore, ""},
    {"-Werror", "--warning-as-error", FlagUse::ignore, ""},
    {"-warn-spills", "--warn-on-spills", FlagUse::ignore, ""},
    {"-warn-lmem-usage", "--warn-on-local-memory-usage", FlagUse::ignore, ""},
    {"-warn-double-usage", "--warn-on-double-precision-use", FlagUse::ignore, ""},
    {"-suppress-stack-size-warning", "--suppress-stack-size-warning", FlagUse::ignore, ""},
};

// Whole families such as -f* cannot be allowed: they hold -fplugin, -fuse-ld and -fmodule-mapper. "-fno-X"
// and "-mno-X" count as "-fX" and "-mX".
// clang-format off
constexpr const char* kPassedHostFlags[] = {
    "-pthread", "-fopenmp", "-fopenmp-simd", "-fsigned-char", "-funsigned-char", "-fshort-enums",
    "-fshort-wchar", "-fpack-struct", "-fpack-struct=[0-9]*", "-fms-extensions", "-fchar8_t", "-fcoroutines",
    "-fconcepts", "-fpermissive", "-fexceptions", "-frtti", "-fcommon", "-fconstexpr-*=[0-9]*",
    "-fstrict-aliasing", "-fstrict-overflow", "-fwrapv", "-ffast-math", "-ffinite-math-only", "-fmath-errno",
    "-frounding-math", "-ftrapping-math", "-funsafe-math-optimizations", "-ffp-contract=*", "-funroll-loops",
    "-ftree-vectorize", "-finline", "-finline-functions", "-fbuiltin", "-march=*", "-mtune=*", "-mcpu=*",
    "-msse*", "-mssse3", "-mavx*", "-mamx*", "-mfma", "-mf16c", "-mbmi", "-mbmi2", "-mpopcnt", "-mlzcnt", "-maes",
    "-mpclmul", "-mcx16", "-mfpmath=*", "-mcmodel=*"};
constexpr const char* kIgnoredHostFlags[] = {
    "-W[!alp]*", "-W[alp][!,]*", "--W*", "-W", "-g[0-3]", "-ggdb*", "-gdwarf*", "-pedantic*", "-pipe", "-fPI[CE]",
    "-fpi[ce]", "-fplt", "-fvisibility*", "-fdiagnostics-*", "-fcolor-diagnostics", "-fmessage-length=*",
    "-fomit-frame-pointer", "-fstack-protector*", "-ffunction-sections", "-fdata-sections", "-rdynamic"};
// clang-format on

}  // namespace

bool is_among(std::string_view word, std::string_view choices) {
  const bool is_number =
      !word.empty() && word.size() < 10 && word.find_first_not_of("0123456789") == std::string_view::npos;
  return std::ranges::any_of(split(choices, '|'), [&](const std::string& choice) {
    return choice == "#" ? is_number : choice == word;
  });
}

bool KnownFlag::accepts(std::string_view value) const {
  return values == "*" ? !value.empty() : values.empty() || is_among(value, values);
}

std::span<const KnownFlag> nvcc_flags() { return kNvccFlags; }
std::span<const KnownFlag> ptxas_flags() { return kPtxasFlags; }

Flag take_flag(std::span<const KnownFlag> table, const std::vector<std::string>& words, size_t& at) {
  const std::string_view word = trimmed(words[at]);
  const std::string_view name = word.substr(0, word.find_first_of("= "));
  for (const KnownFlag& known : table) {
    if (name.empty() || (name != known.short_name && name != known.long_name)) continue;
    if (known.values.empty()) return name == word ? Flag{&known} : Flag{};
    if (name != word) return {&known, std::string(trimmed(word.substr(name.size() + 1)))};
    // The host compiler's -O and -Werror stand alone.
    const bool has_next = at + 1 < words.size();
    if (name == "-Werror" && (!has_next || words[at + 1].starts_with('-'))) return {};
    if (name == "-O" && has_next && !known.accepts(words[at + 1])) return {&known};
    return {&known, has_next ? words[++at] : ""};
  }
  for (const KnownFlag& known : table) {
    const bool may_be_joined = known.use == FlagUse::macro || known.use == FlagUse::folder ||
                               known.short_name == "-O" || known.short_name == "-t";
    if (may_be_joined && word.starts_with(known.short_name))
      return {&known, std::string(word.substr(known.short_name.size()))};
  }
  return {};
}

std::optional<FlagUse> use_of_host_flag(std::string_view word) {
  std::string flag(word);
  if (flag.starts_with("-fno-") || flag.starts_with("-mno-")) flag.erase(2, 3);
  const auto matches = [&](const char* pattern) { return fnmatch(pattern, flag.c_str(), 0) == 0; };
  if (std::ranges::any_of(kIgnoredHostFlags, matches)) return FlagUse::ignore;
  const bool is_plain =
      lower_case(flag).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_=+.") == std::string::npos;
  return is_plain && std::ranges::any_of(kPassedHostFlags, matches) ? std::optional(FlagUse::pass)
                                                                    : std::nullopt;
}

}  // namespace warpglass::compile
