#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace warpglass::compile {

/// What Warpglass needs to know of one 16-byte instruction.
struct MachineInstruction {
  enum class Kind : uint8_t {
    fp32,      ///< With half precision.
    multiply,  ///< IMAD, which ptxas also uses to move, add and shift.
    logic,     ///< LOP3.
    integer,
    fp64,
    special_function,
    tensor,
    memory,  ///< With shuffles.
    stack_load,
    stack_store,
    barrier,
    branch,
    indirect_branch,
    call,
    exit,   ///< Or return, or trap.
    other,  ///< It takes only an issue slot.
  };

  Kind kind = Kind::other;
  bool is_predicated = false;
  /// Masks of the warp's six scoreboards: those that it waits for, and the one that a load through L1 holds.
  uint8_t awaited = 0;
  uint8_t held_by_load = 0;
  uint8_t width = 0;    ///< Of a stack access, in bytes.
  uint32_t offset = 0;  ///< Of a stack access, from the stack pointer.
  uint32_t target = 0;  ///< The index of a branch's target, which a damaged cubin may not have.
  uint32_t ptx_line = 0;
};

/// A kernel's instructions, followed by the routines that it calls.
struct MachineCode {
  uint32_t function = 0;  ///< In the PTX module.
  bool has_spills = false;
  std::vector<MachineInstruction> instructions;
};

/// Decodes a cubin's text section. Nothing for an architecture whose encoding is not known.
std::optional<std::vector<MachineInstruction>> decode_machine_code(std::string_view text,
                                                                   uint32_t capability);

}  // namespace warpglass::compile
