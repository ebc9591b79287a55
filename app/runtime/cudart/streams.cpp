#include "app/runtime/cudart/streams.h"

#include <algorithm>
#include <map>

// All work is done when it is asked for, which is one of the orders that streams and events allow.
namespace warpglass::runtime {
namespace {

constexpr int kGreatestPriority = -5;

struct Stream {
  unsigned flags = 0;
  int priority = 0;
};

struct Event {
  unsigned flags = 0;
  std::optional<protocol::Moment> recorded;
};

/// Handles are numbers that are never used again, so that a stale one is an error and not a crash.
template <typename Handle, typename Item>
class Handles {
 public:
  static cudaError_t make(Handle* handle, const Item& item) {
    return guarded([&] {
      auto& all = lasting<Handles>();
      const auto made = reinterpret_cast<Handle>(all.next_ += 16);  // NOLINT(performance-no-int-to-ptr)
      if (handle != nullptr) all.items_[made] = item;
      return give(handle, made);
    });
  }

  template <typename Use>
  static cudaError_t with(Handle handle, const Use& use) {
    return guarded([&]() -> cudaError_t {
      auto& items = lasting<Handles>().items_;
      const auto found = items.find(handle);
      return found == items.end() ? cudaErrorInvalidResourceHandle : use(found->second);
    });
  }

  static cudaError_t check(Handle handle) {
    return with(handle, [](const Item&) { return cudaSuccess; });
  }

  static cudaError_t destroy(Handle handle) {
    return with(handle, [&](const Item&) {
      lasting<Handles>().items_.erase(handle);
      return cudaSuccess;
    });
  }

  static void destroy_all() { lasting<Handles>().items_.clear(); }

 private:
  std::map<Handle, Item> items_;
  uintptr_t next_ = 0x1000;
};

using Streams = Handles<cudaStream_t, Stream>;
using Events = Handles<cudaEvent_t, Event>;

/// As Streams::with, for the default streams too.
template <typename Use>
cudaError_t with_stream(cudaStream_t stream, const Use& use) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): in CUDA's macros
  if (stream != nullptr && stream != cudaStreamLegacy && stream != cudaStreamPerThread)
    return Streams::with(stream, use);
  return guarded([&] { return use(Stream{}); });
}

}  // namespace

void forget_streams() {
  Streams::destroy_all();
  Events::destroy_all();
}

}  // namespace warpglass::runtime

using namespace warpglass::runtime;

// NOLINTBEGIN(readability-identifier-naming)
cudaError_t cudaStreamCreate(cudaStream_t* stream) { return Streams::make(stream, {}); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  if (!has_only(flags, cudaStreamNonBlocking)) return noted(cudaErrorInvalidValue);
  return Streams::make(stream, {flags, std::clamp(priority, kGreatestPriority, 0)});
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* minimum, int* greatest) {
  if (minimum != nullptr) *minimum = 0;
  if (greatest != nullptr) *greatest = kGreatestPriority;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return Streams::destroy(stream); }

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return with_stream(stream, [](const Stream&) { return cudaSuccess; });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return with_stream(stream, [&](const Stream& found) { return give(flags, found.flags); });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return with_stream(stream, [&](const Stream& found) { return give(priority, found.priority); });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return with_stream(stream, [&](const Stream&) { return give(status, cudaStreamCaptureStatusNone); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  if (!has_only(flags, cudaEventWaitExternal)) return noted(cudaErrorInvalidValue);
  return on_stream(stream, [&] { return Events::check(event); });
}

// A callback also runs on a lost device, and is told so.
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  if (callback == nullptr || flags != 0) return noted(cudaErrorInvalidValue);
  const cudaError_t state = cudaStreamSynchronize(stream);
  if (state == cudaErrorInvalidResourceHandle) return state;
  callback(stream, state, data);
  return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  const cudaError_t error =
      function == nullptr ? noted(cudaErrorInvalidValue) : cudaStreamSynchronize(stream);
  if (error == cudaSuccess) function(data);
  return error;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return Events::make(event, {}); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  const bool is_timed_between_processes =
      (flags & (cudaEventInterprocess | cudaEventDisableTiming)) == cudaEventInterprocess;
  if (is_timed_between_processes ||
      !has_only(flags, cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess))
    return noted(cudaErrorInvalidValue);
  return Events::make(event, {flags});
}
cudaError_t cudaEventDestroy(cudaEvent_t event) { return Events::destroy(event); }
cudaError_t cudaEventSynchronize(cudaEvent_t event) { return Events::check(event); }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return on_stream(stream, [&] {
    return Events::with(event, [](Event& found) {
      const Answer now = ask(Call::now, packed(lasting<protocol::Transfers>()));
      if (now.error == cudaSuccess) found.recorded = now.as<protocol::Moment>();
      return now.error;
    });
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return has_only(flags, cudaEventRecordExternal) ? cudaEventRecord(event, stream)
                                                  : noted(cudaErrorInvalidValue);
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return Events::with(start, [&](const Event& first) {
    return Events::with(end, [&](const Event& last) {
      if (!first.recorded || !last.recorded || ((first.flags | last.flags) & cudaEventDisableTiming) != 0)
        return cudaErrorInvalidResourceHandle;
      const Answer elapsed = ask(Call::elapsed, packed(*first.recorded) + packed(*last.recorded));
      return elapsed.error != cudaSuccess ? elapsed.error : give(milliseconds, elapsed.as<double>() / 1e6);
    });
  });
}
// NOLINTEND(readability-identifier-naming)
