#pragma once

#include <cuda.h>

#include "core/measure/server/gpu/library.h"

namespace warpglass::measure {

/// libcuda, loaded at the first call. Everything here throws a Failure that gives the remedy.
void* driver_library();
void check_driver(CUresult result, const char* call);

template <typename Function, typename... Arguments>
void call_driver(Symbol<Function> symbol, Arguments... arguments) {
  check_driver(symbol.call(arguments...), symbol.name);
}

/// Calls a function of the driver; the second form returns the result instead of checking it.
#define WARPGLASS_CU(name, ...) call_driver(WARPGLASS_SYMBOL(driver_library(), name), __VA_ARGS__)
#define WARPGLASS_TRY_CU(name, ...) WARPGLASS_SYMBOL(driver_library(), name).call(__VA_ARGS__)

/// A GPU whose context is current.
struct OpenGpu {
  uint32_t index = 0;
  CUdevice device = 0;
  CUcontext context = nullptr;
  int driver_version = 0;  ///< 13000 for CUDA 13.0.
  GpuFacts facts;
};

OpenGpu open_gpu(uint32_t index);

/// Assembles the PTX for the GPU.
CUmodule load_module(const Order::Code& code);

/// Waits for the GPU's work. A kernel's error is a Failure of the kind `fault`.
void finish_work();

/// Memory on the GPU.
class Allocation {
 public:
  /// It has no address if the GPU is out of memory.
  explicit Allocation(uint64_t bytes);
  /// Throws a Failure that names the purpose if the GPU is out of memory.
  Allocation(uint64_t bytes, const std::string& purpose);
  ~Allocation();
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;

  CUdeviceptr address() const { return address_; }

 private:
  Symbol<decltype(cuMemFree)> free_ = WARPGLASS_SYMBOL(driver_library(), cuMemFree);
  CUdeviceptr address_ = 0;
};

}  // namespace warpglass::measure
