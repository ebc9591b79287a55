#include "core/measure/server/gpu/stage.h"

#include <array>
#include <cstring>

#include "core/launch/workload.h"

namespace warpglass::measure {
namespace {

constexpr uint32_t kSharedWithoutAsking = 48 << 10;
constexpr uint32_t kEvictingThreads = 256;
constexpr uint32_t kEvictedByThread = 16;
constexpr uint32_t kL2sEvicted = 4;

// It reads, since a write would leave dirty lines whose write-back is charged to the next kernel. The memory
// holds zeros, so the store only keeps the load alive.
constexpr auto kEvictingPtx = R"(.version 6.0
.target sm_50
.address_size 64
.visible .entry warpglass_evict(.param .u64 start) {
  .reg .pred %p; .reg .b32 %r<7>; .reg .b64 %d;
  ld.param.u64 %d, [start];
  mov.u32 %r4, %ctaid.x; mov.u32 %r5, %ntid.x; mov.u32 %r6, %tid.x;
  mad.lo.u32 %r4, %r4, %r5, %r6;
  mad.wide.u32 %d, %r4, 16, %d;
  ld.global.cg.v4.u32 {%r0, %r1, %r2, %r3}, [%d];
  or.b32 %r0, %r0, %r1; or.b32 %r2, %r2, %r3; or.b32 %r0, %r0, %r2;
  setp.ne.u32 %p, %r0, 0;
  @%p st.global.u32 [%d], 0;
  ret;
}
)";

}  // namespace

Stage::Stage(const Order& order, const std::vector<std::string>& contents, const Load& load) {
  for (const Order::Module& module : order.modules)
    modules_.push_back(module.plain.ptx.empty() ? nullptr : load(module));
  for (const Order::Buffer& buffer : order.buffers) location(buffer);
  for (size_t index = 0; index < contents.size(); ++index) {
    const std::vector<uint64_t>& pointers = order.buffers[index].pointers;
    const std::string changed = pointers.empty() ? "" : relocated(contents[index], pointers);
    const std::string& bytes = pointers.empty() ? contents[index] : changed;
    if (!bytes.empty()) WARPGLASS_CU(cuMemcpyHtoD, addresses_[index], bytes.data(), bytes.size());
  }
}

Stage::~Stage() {
  for (CUmodule module : modules_) {
    if (module != nullptr) unload_.call(module);
  }
}

// The driver drops a variable that no kernel uses, but it may still be passed as an argument.
void Stage::location(const Order::Buffer& buffer) {
  CUdeviceptr address = 0;
  size_t bytes = 0;
  const bool is_in_module = !buffer.variable.empty() && modules_.at(buffer.module) != nullptr &&
                            WARPGLASS_TRY_CU(cuModuleGetGlobal, &address, &bytes, modules_[buffer.module],
                                             buffer.variable.c_str()) == CUDA_SUCCESS &&
                            bytes >= buffer.bytes;
  if (!is_in_module) {
    address = allocations_.emplace_back(buffer.bytes, fmt::format("the buffer '{}'", buffer.name)).address();
    if (buffer.sent_bytes < buffer.bytes) WARPGLASS_CU(cuMemsetD8, address, uint8_t{0}, buffer.bytes);
  }
  addresses_.push_back(address);
}

std::string Stage::relocated(std::string bytes, const std::vector<uint64_t>& pointers) const {
  for (const uint64_t offset : pointers) {
    uint64_t address = 0;
    std::memcpy(&address, &bytes.at(offset + sizeof address - 1) - (sizeof address - 1), sizeof address);
    const uint64_t buffer = (address >> launch::kWindowBits) - launch::kFirstBufferWindow;
    address += addresses_.at(buffer) - launch::buffer_address(buffer);
    std::memcpy(&bytes[offset], &address, sizeof address);
  }
  return bytes;
}

CUfunction Stage::function_of(const Order::KernelLaunch& launch) const {
  CUfunction function = nullptr;
  WARPGLASS_CU(cuModuleGetFunction, &function, module_of(launch), launch.function.c_str());
  int fixed = 0;
  WARPGLASS_CU(cuFuncGetAttribute, &fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
  if (fixed + uint64_t{launch.shared_bytes} > kSharedWithoutAsking &&
      WARPGLASS_TRY_CU(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                       static_cast<int>(launch.shared_bytes)) != CUDA_SUCCESS) {
    throw Failure{Failure::Kind::input,
                  fmt::format("a block needs {} bytes of shared memory, more than this GPU allows",
                              fixed + uint64_t{launch.shared_bytes})};
  }
  return function;
}

void Stage::run(const Order::KernelLaunch& launch) const {
  CUfunction function = function_of(launch);
  std::string parameters = relocated(launch.parameters, launch.pointers);
  std::vector<void*> arguments;
  arguments.reserve(launch.parameter_offsets.size());
  for (const uint64_t offset : launch.parameter_offsets) arguments.push_back(&parameters.at(offset));
  const auto [gx, gy, gz] = launch.grid;
  const auto [bx, by, bz] = launch.block;
  CUresult result = CUDA_SUCCESS;
  if (launch.is_cooperative) {
    result = WARPGLASS_TRY_CU(cuLaunchCooperativeKernel, function, gx, gy, gz, bx, by, bz,
                              launch.shared_bytes, nullptr, arguments.data());
  }
  // A kernel may use its grid group without synchronising it. If it does synchronise, it traps.
  const bool is_too_large = result == CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
  if (!launch.is_cooperative || is_too_large) {
    result = WARPGLASS_TRY_CU(cuLaunchKernel, function, gx, gy, gz, bx, by, bz, launch.shared_bytes, nullptr,
                              arguments.data(), nullptr);
  }
  if (result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES || result == CUDA_ERROR_INVALID_VALUE) {
    throw Failure{Failure::Kind::input,
                  fmt::format("this GPU cannot launch the kernel with {} threads per block, because it needs "
                              "too many registers or too much shared memory",
                              volume(launch.block))};
  }
  try {
    check_driver(result, "cuLaunchKernel");
    finish_work();
  } catch (Failure& failure) {
    if (is_too_large)
      failure.message +=
          ", possibly because the grid cannot synchronise: its blocks do not all fit on the GPU at once";
    throw;
  }
}

Snapshot::Snapshot(const Order& order, const Stage& stage) {
  for (size_t index = 0; index < order.buffers.size(); ++index) {
    if (order.buffers[index].bytes == 0) continue;
    Copy& copy = copies_.emplace_back(stage.addresses()[index], order.buffers[index].bytes);
    if (copy.on_gpu.address() != 0) {
      WARPGLASS_CU(cuMemcpyDtoD, copy.on_gpu.address(), copy.original, copy.bytes);
    } else {
      copy.on_host.resize(copy.bytes);
      WARPGLASS_CU(cuMemcpyDtoH, copy.on_host.data(), copy.original, copy.bytes);
    }
  }
}

void Snapshot::restore() const {
  for (const Copy& copy : copies_) {
    if (copy.on_gpu.address() != 0) {
      WARPGLASS_CU(cuMemcpyDtoD, copy.original, copy.on_gpu.address(), copy.bytes);
    } else {
      WARPGLASS_CU(cuMemcpyHtoD, copy.original, copy.on_host.data(), copy.bytes);
    }
  }
}

CacheEvictor::CacheEvictor(uint64_t l2_bytes)
    : bytes_(kL2sEvicted * l2_bytes), memory_(bytes_, "emptying L2") {
  WARPGLASS_CU(cuMemsetD8, memory_.address(), uint8_t{0}, bytes_);
  WARPGLASS_CU(cuModuleGetFunction, &function_, load_module({kEvictingPtx}), "warpglass_evict");
}

void CacheEvictor::evict() const {
  CUdeviceptr start = memory_.address();
  std::array<void*, 1> arguments{&start};
  const auto blocks = static_cast<uint32_t>(bytes_ / kEvictedByThread / kEvictingThreads);
  WARPGLASS_CU(cuLaunchKernel, function_, blocks, 1U, 1U, kEvictingThreads, 1U, 1U, 0U, nullptr,
               arguments.data(), nullptr);
  finish_work();
}

}  // namespace warpglass::measure
