#include <utility>

#include "app/runtime/client/connection.h"

using namespace warpglass::runtime;

// NOLINTBEGIN(readability-identifier-naming)
cudaError_t cudaPeekAtLastError() {
  finished();
  return last_error();
}

cudaError_t cudaGetLastError() {
  finished();
  return std::exchange(last_error(), cudaSuccess);
}

const char* cudaGetErrorName(cudaError_t error) {
  constexpr std::pair<int, const char*> kNames[] = {
#include "runtime/error_names.inc"
  };
  for (const auto& [number, name] : kNames) {
    if (number == error) return name;
  }
  return "unrecognized error code";
}

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaSuccess: return "no error";
    case cudaErrorInvalidValue: return "invalid argument";
    case cudaErrorMemoryAllocation: return "out of memory";
    case cudaErrorInvalidConfiguration: return "invalid configuration argument";
    case cudaErrorInvalidDevice: return "invalid device ordinal";
    case cudaErrorInvalidDeviceFunction: return "invalid device function";
    case cudaErrorInvalidPitchValue: return "invalid pitch argument";
    case cudaErrorInvalidMemcpyDirection: return "invalid copy direction for memcpy";
    case cudaErrorInvalidSymbol: return "invalid device symbol";
    case cudaErrorInvalidResourceHandle: return "invalid resource handle";
    case cudaErrorLaunchOutOfResources: return "too many resources requested for launch";
    case cudaErrorCooperativeLaunchTooLarge: return "too many blocks in cooperative launch";
    case cudaErrorIllegalAddress: return "an illegal memory access was encountered";
    case cudaErrorMisalignedAddress: return "misaligned address";
    case cudaErrorAssert: return "device-side assert triggered";
    case cudaErrorLaunchFailure: return "unspecified launch failure";
    case cudaErrorLaunchTimeout: return "the kernel hung, and Warpglass ended it";
    case cudaErrorNotSupported: return "not supported by Warpglass";
    default: return cudaGetErrorName(error);
  }
}
// NOLINTEND(readability-identifier-naming)
