#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/ptx/module.h"

namespace warpglass::ptx {

struct Parameter {
  enum class Kind { integer, floating, pointer, aggregate };

  std::string name;  ///< From the source or debug information if available, else "arg0", "arg1", ...
  std::string type;  ///< "const float*" if available, else the PTX type.
  Kind kind = Kind::integer;
  uint32_t offset = 0;  ///< In the kernel's parameter bytes.
  uint32_t bytes = 0;
};

/// A kernel as its user knows it.
struct Signature {
  uint32_t function = 0;  ///< In Module::functions.
  std::string name;       ///< Demangled, with no return type or parameter list: "ns::copy<float4>".
  std::vector<Parameter> parameters;
  uint32_t parameter_bytes = 0;
};

/// Reads parameter names from the source files of the line table, where this machine has them.
Signature signature_of(const Module& module, uint32_t function);
std::vector<Signature> kernels_of(const Module& module);

/// The kernels that the module defines, as indices into Module::functions.
std::vector<uint32_t> kernel_functions(const Module& module);

/// The kernels that a plain, qualified, templated or mangled name may mean.
std::vector<uint32_t> kernels_named(const Module& module, std::string_view name);

/// The one kernel of that name. Throws InputError listing the candidates if there are none or several.
uint32_t find_kernel(const Module& module, std::string_view name);

/// A variable's or function's name as the source has it: "tile" for _ZZ9transposePfE4tile.
std::string short_name(std::string_view mangled);

}  // namespace warpglass::ptx
