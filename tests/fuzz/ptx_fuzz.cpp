// Any bytes must give an InputError, or a module whose indices all lie inside their tables and
// whose addresses can be described.

#include "core/address/addresses.h"
#include "core/address/print.h"
#include "core/ptx/parser.h"
#include "core/ptx/signature.h"
#include "fuzz.h"

namespace warpglass::ptx {
namespace {

using fuzz::require;

void check(const Module& module, const Function& function, const Operand& operand) {
  using Kind = Operand::Kind;
  switch (operand.kind) {
    case Kind::reg: require(operand.index < function.registers.size()); break;
    case Kind::variable: require(operand.index < function.variables.size()); break;
    case Kind::module_variable: require(operand.index < module.variables.size()); break;
    case Kind::function: require(operand.index < module.functions.size()); break;
    case Kind::label: require(operand.index <= function.instructions.size()); break;
    case Kind::address: require(!operand.items.empty()); break;
    case Kind::pair: require(operand.items.size() == 2); break;
    default: break;
  }
  for (const Operand& item : operand.items) check(module, function, item);
}

void check(const Module& module, const Variable& variable) {
  require(variable.initial.size() <= variable.bytes);
  for (const Relocation& relocation : variable.relocations) {
    require(relocation.offset + (relocation.byte ? 1 : 8) <= variable.initial.size());
    check(module, {}, relocation.target);
  }
}

void check(const Module& module) {
  for (const Variable& variable : module.variables) check(module, variable);
  for (const Function& function : module.functions) {
    for (const Variable& variable : function.variables) check(module, variable);
    for (const Instruction& instruction : function.instructions) {
      require(instruction.location.file < module.files.size() && instruction.location.line > 0);
      if (instruction.guard) check(module, function, *instruction.guard);
      for (const Operand& operand : instruction.operands) check(module, function, operand);
    }
  }
}

void exercise(std::string_view text) {
  Module module = parse(text, "fuzz.ptx");
  check(module);
  for (std::string& file : module.files) file.clear();  // so that no path from the input is opened
  for (const Signature& kernel : kernels_of(module)) {
    require(find_kernel(module, module.functions[kernel.function].name) == kernel.function);
    kernels_named(module, kernel.name);
    for (const address::Access& access : address::describe_accesses(module, kernel)) {
      require(!access.expression.empty() && access.expression.size() <= address::kMaxExpressionLength);
      address::evaluate(access.formula, {});
    }
  }
}

}  // namespace
}  // namespace warpglass::ptx

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  return warpglass::fuzz::run(warpglass::ptx::exercise, data, size);
}
