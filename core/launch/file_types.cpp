#include "core/launch/file_types.h"

#include <fmt/core.h>

#include <set>

#include "core/base/errors.h"
#include "core/launch/parameters.h"
#include "core/launch/pointee.h"

namespace warpglass::launch {
namespace {

bool can_read_as(const Element& held, const Pointee& pointee) {
  const Element& wanted = *pointee.element;
  // Kernels move narrower numbers in wide vectors, such as eight halves in a float4.
  if (pointee.is_vector) return held.bytes <= wanted.bytes;
  if (held.bytes != wanted.bytes) return false;
  if (wanted.name == "bf16" && !held.is_floating()) return true;  // NumPy alone has no other way to hold it
  // The bits of a signed and an unsigned integer mean the same wherever both can hold the value.
  return &held == &wanted || (!held.is_floating() && !wanted.is_floating());
}

std::string numpy_name(const Element& type) {
  if (type.name == "bf16") return "ml_dtypes.bfloat16";
  if (type.kind == Element::Kind::boolean) return "bool";
  const char* kind =
      type.is_floating() ? "float" : (type.kind == Element::Kind::signed_integer ? "int" : "uint");
  return fmt::format("numpy.{}{}", kind, 8 * type.bytes);
}

std::string conversion_advice(const DataFile& file, const Element& wanted) {
  return fmt::format(
      "{0} holds {1}, but the kernel reads {2}. Save array.astype({3}) to convert the values, or "
      "array.view({3}) to reinterpret the bytes",
      file.path.string(), file.type->name, wanted.name, numpy_name(wanted));
}

/// A launch file can say that a file is plain bytes, as the launches that a program saves do.
bool is_plain_bytes(const DataFile& file) { return file.is_type_stated && file.type->name == "u8"; }

}  // namespace

std::map<size_t, std::string> file_type_errors(const ptx::Signature& kernel,
                                               std::span<const std::byte> parameters, const Memory& memory) {
  std::map<size_t, std::pair<const DataFile*, const Element*>> misread;
  std::set<const DataFile*> read_as_stated;
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    const ptx::Parameter& parameter = kernel.parameters[i];
    if (parameter.kind != ptx::Parameter::Kind::pointer) continue;
    const std::optional<Pointee> pointee = pointee_of(parameter.type);
    const DataFile* file = memory.file_at(parameter_word(parameters, parameter.offset));
    if (!pointee || file == nullptr || is_plain_bytes(*file)) continue;
    if (!can_read_as(*file->type, *pointee)) {
      misread[i] = {file, pointee->element};
    } else if (file->is_type_stated) {
      read_as_stated.insert(file);
    }
  }
  std::map<size_t, std::string> errors;
  for (const auto& [index, use] : misread) {
    // One allocation may hold arrays of several types, of which a launch file can state only one.
    if (!read_as_stated.contains(use.first)) errors[index] = conversion_advice(*use.first, *use.second);
  }
  return errors;
}

void check_file_type(const ptx::Variable& variable, const DataFile& file) {
  if (is_plain_bytes(file)) return;
  const bool is_untyped = variable.type >= ptx::Type::b8 && variable.type <= ptx::Type::b64;
  if (const Element* declared = is_untyped ? nullptr : element_of(variable)) {
    if (!can_read_as(*file.type, {declared})) throw InputError(conversion_advice(file, *declared));
  } else if (variable.alignment > 1 && file.type->bytes > variable.alignment) {
    throw InputError(fmt::format(
        "{} holds {}, but the variable's elements have at most {} bytes. Convert it with array.astype",
        file.path.string(), file.type->name, variable.alignment));
  }
}

}  // namespace warpglass::launch
