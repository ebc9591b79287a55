#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/predict/job.h"
#include "core/sim/program.h"

namespace warpglass::whatif {

/// Makes a new kernel and its launch out of the bodies of others, as a user would in the source.
class KernelBuilder {
 public:
  /// Receives each instruction of a body with its index, and adds the code that replaces it.
  using Edit = std::function<void(uint32_t index, ptx::Instruction instruction)>;

  /// The new launch takes its sizes and its name from `like`.
  KernelBuilder(Job& job, const launch::BoundLaunch& like);

  static ptx::Operand number(uint64_t value);
  static ptx::Operand at(const ptx::Operand& address);

  void add(ptx::Instruction instruction);
  /// Adds an instruction such as "add.u32" with a new register for its result, and returns that.
  ptx::Operand compute(const std::string& spelling, ptx::Type result, std::vector<ptx::Operand> sources);
  void add(const std::string& spelling, std::vector<ptx::Operand> operands,
           std::optional<ptx::Operand> guard = {});

  /// The thread's linear index in the new launch, in 32 bits.
  ptx::Operand own_thread();
  /// The address of an element of a buffer, which becomes a further parameter.
  ptx::Operand element(uint32_t buffer, const ptx::Operand& index, uint32_t bytes);

  /// Adds a launch's parameters and its kernel's body; where that returns, what is added next runs. Given a
  /// `thread`, the body sees the indices of that thread of its own launch, and is skipped if there is none.
  void append(const launch::BoundLaunch& launch, const std::optional<ptx::Operand>& thread,
              const Edit& edit = {});

  uint32_t instructions() const { return function_.instructions.size(); }
  launch::BoundLaunch& launch() { return launch_; }

  /// Puts the kernel in the job's module.
  launch::BoundLaunch finish();

 private:
  void add_parameters(const launch::BoundLaunch& launch, const ptx::Function& body, uint32_t first_variable);
  ptx::Operand along(const ptx::Operand& linear, const Dim3& size, size_t axis);
  std::map<std::string, ptx::Operand> indices_of(const launch::BoundLaunch& launch,
                                                 const ptx::Operand& thread);

  Job& job_;
  ptx::Function function_;
  launch::BoundLaunch launch_;
  ptx::Instruction origin_;  ///< Added instructions are charged to its line.
};

/// What ties the program's threads to their warps and blocks, such as "FILE:LINE has a barrier (bar.sync)";
/// nothing if each could run anywhere.
std::optional<std::string> cooperation_in(const ptx::Module& module, const sim::Program& program);

/// Why a KernelBuilder cannot transform the kernel: it calls a function that exits the thread or, if the
/// builder `renumbers` the threads, one that reads their indices.
std::optional<std::string> obstacle_in_callees(const ptx::Module& module, const sim::Program& program,
                                               bool renumbers = true);

/// So that a linear thread index fits a signed 32-bit word.
inline constexpr uint64_t kMaxRenumberedThreads = INT32_MAX;

/// The number of threads in a launch, saturated if it does not fit 64 bits.
uint64_t threads_of(const launch::BoundLaunch& launch);

}  // namespace warpglass::whatif
