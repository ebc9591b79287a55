#include "core/measure/server/serve.h"

#include <unistd.h>

#include <new>

#include "core/measure/client/measure.h"
#include "core/measure/server/caller.h"

namespace warpglass::measure {

#ifdef WARPGLASS_HAS_CUDA

// /dev/dxg is the GPU under WSL.
std::optional<std::string> local_obstacle() {
  for (const char* device : {"/dev/nvidiactl", "/dev/dxg", "/proc/driver/nvidia"}) {
    if (access(device, F_OK) == 0) return std::nullopt;
  }
  return kNoDriver;
}

#else

std::optional<std::string> local_obstacle() {
  return "this `warpglass` was built without the CUDA Toolkit, so it cannot use the NVIDIA driver. Build it "
         "again with CUDA 12.6.2 or later installed, or measure on another machine with --via \"ssh HOST\".";
}

void serve_gpu(Caller& caller) {
  caller.expect<Request>();
  throw Failure{Failure::Kind::machine, *local_obstacle()};
}

#endif

void serve() {
  static Caller caller;
  try {
    serve_gpu(caller);
  } catch (const Failure& failure) {
    caller.end_with(failure);
  } catch (const std::bad_alloc&) {
    caller.end_with(
        Failure{Failure::Kind::input, "the buffers do not fit in the host memory of the measuring machine"});
  }
  caller.end_with(Done{});
}

}  // namespace warpglass::measure
