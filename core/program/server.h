#pragma once

#include <algorithm>
#include <deque>

#include "core/program/launcher.h"

namespace warpglass::program {

/// The device behind one program's runtime calls.
class Server {
 public:
  /// Throws InputError for a bad request, or MissingToolError.
  Server(const Request& request, device::Device device, const protocol::Channel& channel,
         const Listener& listener, Progress& progress, std::stop_token stop);

  /// Throws Cancelled.
  Reply answer(protocol::Call call, std::string_view body);

  void accept_ptx_up_to(uint32_t architecture) { ptx_capability_ = std::max(ptx_capability_, architecture); }
  bool has_met_program() const { return has_met_program_; }
  LaunchLog& log() { return log_; }
  report::Report finish();

 private:
  Reply greet(uint32_t version);
  Reply time_between(std::string_view moments);
  Reply load_module(std::string_view body);
  Reply find_variable(const Module& module, std::string_view name);
  Reply find_kernel(Module& module, std::string_view name);

  device::Device device_;
  bool is_watched_;
  std::stop_token stop_;
  LaunchLog log_;
  DeviceMemory memory_;
  Launcher launcher_;
  std::deque<Module> modules_;
  std::deque<Kernel> kernels_;
  compile::UnsavedFiles unsaved_files_;
  uint32_t ptx_capability_ = device_.compute_capability;
  bool has_met_program_ = false;
};

}  // namespace warpglass::program
