#pragma once

namespace warpglass::measure {

class Caller;

inline constexpr auto kNoDriver =
    "there is no NVIDIA driver (libcuda.so.1) to measure with. Install it, start a container with its GPUs "
    "(--gpus all), or reach another machine with a prefix such as \"ssh HOST\" (--via on the command line). "
    "Predictions need no GPU.";

/// What `warpglass measure --serve` does: measures for the program on its standard input and output.
[[noreturn]] void serve();

/// The part of the server that needs the CUDA headers. Throws a Failure.
void serve_gpu(Caller& caller);

}  // namespace warpglass::measure
