#include "core/ptx/syntax/frame_choice.h"

#include <algorithm>
#include <functional>

namespace warpglass::ptx::syntax {
namespace {

/// A register that more frames use, such as the thread's index, says nothing about any of them.
constexpr size_t kMaxFramesOfRegister = 8;

void for_each_register(const std::vector<Operand>& operands, const auto& visit) {
  for (const Operand& operand : operands) {
    if (operand.kind == Operand::Kind::reg) visit(operand.index);
    for_each_register(operand.items, visit);
  }
}

/// The frames that are known to use each register.
class RegisterFrames {
 public:
  RegisterFrames(std::span<const Frame> frames, const Function& function)
      : frames_(frames), users_(function.registers.size()) {}

  void note(const Instruction& instruction) {
    const uint32_t frame = instruction.location.frame;
    if (frame == kNoFrame || instruction.location.line == 0) return;
    for_each_register(instruction.operands, [&](uint32_t reg) {
      std::vector<uint32_t>& users = users_[reg];
      if (users.size() <= kMaxFramesOfRegister && std::ranges::count(users, frame) == 0)
        users.push_back(frame);
    });
  }

  /// The copies of an unrolled instruction often share their base address.
  void narrow_to_copies(const Instruction& instruction, std::vector<uint32_t>& options) const {
    for_each_register(instruction.operands, [&](uint32_t reg) {
      const std::vector<uint32_t>& users = users_[reg];
      const auto is_user = [&](uint32_t option) { return std::ranges::count(users, option) != 0; };
      if (users.size() <= kMaxFramesOfRegister && std::ranges::any_of(options, is_user))
        std::erase_if(options, std::not_fn(is_user));
    });
  }

  /// The result's register comes first, and says the most.
  void narrow_to_nearest(const Instruction& instruction, std::vector<uint32_t>& options) const {
    for_each_register(instruction.operands, [&](uint32_t reg) {
      const std::vector<uint32_t>& users = users_[reg];
      if (options.size() == 1 || users.empty() || users.size() > kMaxFramesOfRegister) return;
      std::vector<uint32_t> nearest;
      uint32_t deepest = 0;
      for (const uint32_t option : options) {
        uint32_t depth = 0;
        for (const uint32_t user : users) depth = std::max(depth, common_depth(option, user));
        if (depth > deepest) nearest.clear();
        deepest = std::max(deepest, depth);
        if (depth == deepest) nearest.push_back(option);
      }
      options = std::move(nearest);
    });
  }

 private:
  uint32_t common_depth(uint32_t a, uint32_t b) const {
    while (a != b && a != kNoFrame && b != kNoFrame) {
      uint32_t& later = a > b ? a : b;
      later = frames_[later].caller;
    }
    return a == b && a != kNoFrame ? frames_[a].depth : 0;
  }

  std::span<const Frame> frames_;
  std::vector<std::vector<uint32_t>> users_;
};

}  // namespace

void choose_frames(std::span<const Frame> frames, std::vector<std::vector<uint32_t>> options,
                   Function& function) {
  if (std::ranges::all_of(options, &std::vector<uint32_t>::empty)) return;
  RegisterFrames registers(frames, function);
  for (size_t index = 0; index < options.size(); ++index) {
    if (options[index].empty()) registers.note(function.instructions[index]);
  }
  const auto choose = [&](size_t index) {
    if (options[index].size() < 2) return;
    Instruction& instruction = function.instructions[index];
    registers.narrow_to_copies(instruction, options[index]);
    registers.narrow_to_nearest(instruction, options[index]);
    instruction.location.frame = options[index].front();
    if (options[index].size() == 1) registers.note(instruction);
  };
  // Backwards from the uses of values, and then forwards from their sources.
  for (size_t index = options.size(); index-- > 0;) choose(index);
  for (size_t index = 0; index < options.size(); ++index) choose(index);
}

}  // namespace warpglass::ptx::syntax
