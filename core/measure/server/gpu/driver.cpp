#include "core/measure/server/gpu/driver.h"

#include <array>
#include <cstdlib>

#include "core/base/text.h"
#include "core/measure/server/serve.h"

namespace warpglass::measure {
namespace {

std::string driver_error_text(CUresult result) {
  const char* text = nullptr;
  WARPGLASS_TRY_CU(cuGetErrorString, result, &text);
  return fmt::format("{} (CUDA error {})", text != nullptr ? text : "an unknown error",
                     static_cast<int>(result));
}

const char* driver_remedy(CUresult result) {
  switch (result) {
    case CUDA_ERROR_STUB_LIBRARY: return kNoDriver;
    case CUDA_ERROR_NO_DEVICE:
      return "the NVIDIA driver finds no GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES; on a cluster, ask "
             "for one with a prefix such as --via \"srun --gpus 1\".";
    case CUDA_ERROR_DEVICE_UNAVAILABLE:
    case CUDA_ERROR_CONTEXT_ALREADY_IN_USE:
      return "the GPU is busy: another process has exclusive use of it. Wait for that process, or choose "
             "another GPU with --gpu.";
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
    case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
      return "the NVIDIA driver's library and its kernel module are different versions. Restart the machine "
             "if the driver was updated.";
    case CUDA_ERROR_OUT_OF_MEMORY:
      return "the GPU is busy: it has no free memory. See what uses it with nvidia-smi, or choose another "
             "with --gpu.";
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
      return "the PTX is newer than the NVIDIA driver. Update the driver, or compile with an older toolkit.";
    default: return nullptr;
  }
}

bool is_kernels_error(CUresult result) {
  return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_ASSERT ||
         result == CUDA_ERROR_LAUNCH_TIMEOUT ||
         (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

}  // namespace

void* driver_library() {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) fail_machine(kNoDriver);
  return library;
}

void check_driver(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  if (const char* remedy = driver_remedy(result)) fail_machine(remedy);
  if (is_kernels_error(result)) throw Failure{Failure::Kind::fault, driver_error_text(result)};
  fail_machine(fmt::format("the NVIDIA driver failed in {}: {}", call, driver_error_text(result)));
}

OpenGpu open_gpu(uint32_t index) {
  // A module that loads lazily would do so inside the first measured launch.
  setenv("CUDA_MODULE_LOADING", "EAGER", 1);
  WARPGLASS_CU(cuInit, 0U);
  int count = 0;
  WARPGLASS_CU(cuDeviceGetCount, &count);
  if (count == 0) check_driver(CUDA_ERROR_NO_DEVICE, "");
  if (index >= static_cast<uint32_t>(count))
    throw Failure{Failure::Kind::input, fmt::format("there is no GPU {}; the last is {}", index, count - 1)};

  OpenGpu gpu{.index = index};
  WARPGLASS_CU(cuDriverGetVersion, &gpu.driver_version);
  WARPGLASS_CU(cuDeviceGet, &gpu.device, static_cast<int>(index));
  std::array<char, 256> name{};
  WARPGLASS_CU(cuDeviceGetName, name.data(), static_cast<int>(name.size() - 1), gpu.device);
  const auto attribute = [&](CUdevice_attribute wanted) {
    int value = 0;
    WARPGLASS_CU(cuDeviceGetAttribute, &value, wanted, gpu.device);
    return static_cast<uint32_t>(value);
  };
  gpu.facts = {.name = name.data(),
               .compute_capability = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                                     attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
               .sm_count = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
               .warps_per_sm = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / 32,
               .blocks_per_sm = attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
               .registers_per_sm = attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
               .shared_per_sm = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
               .shared_reserved = attribute(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK),
               .l2_bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
               .clock_khz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
               .software = fmt::format("the CUDA {}.{} driver", gpu.driver_version / 1000,
                                       gpu.driver_version % 1000 / 10),
               .dram_clock_khz = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE),
               .dram_bus_bits = attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)};
  WARPGLASS_CU(cuDevicePrimaryCtxRetain, &gpu.context, gpu.device);
  WARPGLASS_CU(cuCtxSetCurrent, gpu.context);
  return gpu;
}

CUmodule load_module(const Order::Code& code) {
  std::array<char, 2000> errors{};
  std::vector options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_GENERATE_LINE_INFO};
  std::vector<uintptr_t> values{reinterpret_cast<uintptr_t>(errors.data()), errors.size() - 1, 1};
  if (code.max_registers != 0) {
    options.push_back(CU_JIT_MAX_REGISTERS);
    values.push_back(code.max_registers);
  }
  CUmodule module = nullptr;
  const CUresult result = WARPGLASS_TRY_CU(cuModuleLoadDataEx, &module, code.ptx.c_str(), options.size(),
                                           options.data(), reinterpret_cast<void**>(values.data()));
  if (result == CUDA_ERROR_INVALID_PTX || result == CUDA_ERROR_NO_BINARY_FOR_GPU) {
    throw Failure{
        Failure::Kind::input,
        fmt::format("the driver cannot assemble the PTX for this GPU. If it was compiled for a different "
                    "GPU, select this one with --device. The driver reported:\n{}",
                    errors[0] != '\0' ? std::string(trimmed(errors.data())) : driver_error_text(result))};
  }
  check_driver(result, "cuModuleLoadDataEx");
  return module;
}

void finish_work() {
  check_driver(WARPGLASS_SYMBOL(driver_library(), cuCtxSynchronize).call(), "cuCtxSynchronize");
}

Allocation::Allocation(uint64_t bytes) {
  const CUresult result = WARPGLASS_TRY_CU(cuMemAlloc, &address_, std::max<uint64_t>(bytes, 1));
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    address_ = 0;
  } else {
    check_driver(result, "cuMemAlloc");
  }
}

Allocation::Allocation(uint64_t bytes, const std::string& purpose) : Allocation(bytes) {
  if (address_ != 0) return;
  size_t unused = 0;
  size_t total = 0;
  WARPGLASS_CU(cuMemGetInfo, &unused, &total);
  fail_machine(
      fmt::format("the GPU does not have enough memory for {}: it needs {} MiB, and {} of {} MiB are free",
                  purpose, (bytes >> 20) + 1, unused >> 20, total >> 20));
}

Allocation::~Allocation() {
  if (address_ != 0) free_.call(address_);
}

}  // namespace warpglass::measure
