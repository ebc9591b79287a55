#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace warpglass::sim {

/// The execution unit to which an SM issues an instruction. Half precision counts as fp32.
enum class Pipe : uint8_t { fp32, integer, fp64, special_function, tensor, load_store, control };

/// A number of PTX instructions for each pipe.
class PipeCounts {
 public:
  uint32_t& operator[](Pipe pipe) { return counts_[static_cast<size_t>(pipe)]; }
  uint32_t operator[](Pipe pipe) const { return counts_[static_cast<size_t>(pipe)]; }

  PipeCounts& operator+=(const PipeCounts& more) {
    for (size_t pipe = 0; pipe < counts_.size(); ++pipe) counts_[pipe] += more.counts_[pipe];
    return *this;
  }

  bool operator==(const PipeCounts&) const = default;

 private:
  std::array<uint32_t, static_cast<size_t>(Pipe::control) + 1> counts_{};
};

}  // namespace warpglass::sim
