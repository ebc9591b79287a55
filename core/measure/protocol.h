#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

#include "core/base/dim3.h"
#include "core/report/counters.h"

// The messages between a caller and the `warpglass measure --serve` process that drives the GPU. The caller
// sends a Request, gets GpuFacts, and may then send an Order with the buffers' contents.
namespace warpglass::measure {

/// The server's first line is this and its version, which changes with any struct below.
inline constexpr std::string_view kGreeting = "warpglass-serve ";
inline constexpr std::string_view kProtocolVersion = "3";

inline constexpr size_t kChunkBytes = 8 << 20;
/// The minimum time limit for work other than a kernel, such as assembling the PTX.
inline constexpr uint32_t kMinSetupSeconds = 120;

#define WARPGLASS_MEMBERS(...) \
  auto members() { return std::tie(__VA_ARGS__); }

struct Request {
  uint32_t gpu = 0;
  bool counters = false;
  uint32_t time_limit_seconds = 0;
  WARPGLASS_MEMBERS(gpu, counters, time_limit_seconds)
};

struct GpuFacts {
  std::string name;
  uint32_t compute_capability = 0;
  uint32_t sm_count = 0;
  uint32_t warps_per_sm = 0;
  uint32_t blocks_per_sm = 0;
  uint32_t registers_per_sm = 0;
  uint32_t shared_per_sm = 0;
  uint32_t shared_reserved = 0;
  uint64_t l2_bytes = 0;
  uint32_t clock_khz = 0;
  std::string software;  ///< The versions of the driver and CUPTI, in words.
  uint32_t dram_clock_khz = 0;
  uint32_t dram_bus_bits = 0;
  WARPGLASS_MEMBERS(name, compute_capability, sm_count, warps_per_sm, blocks_per_sm, registers_per_sm,
                    shared_per_sm, shared_reserved, l2_bytes, clock_khz, software, dram_clock_khz,
                    dram_bus_bits)
};

struct Order {
  struct Code {
    std::string ptx;             ///< Empty if no launch needs it.
    uint32_t max_registers = 0;  ///< 0 for no limit.
    WARPGLASS_MEMBERS(ptx, max_registers)
  };
  struct Module {
    Code plain;
    Code traced;
    WARPGLASS_MEMBERS(plain, traced)
  };
  struct Buffer {
    std::string name;
    uint64_t bytes = 0;
    uint64_t sent_bytes = 0;  ///< The size of its initial contents, which follow the Order in chunks.
    std::vector<uint64_t> pointers;
    std::string variable;  ///< Its name in `module`, if it is a variable.
    uint32_t module = 0;
    bool is_kept = false;  ///< The caller wants its final contents.
    WARPGLASS_MEMBERS(name, bytes, sent_bytes, pointers, variable, module, is_kept)
  };
  struct KernelLaunch {
    uint32_t module = 0;
    std::string function;
    Dim3 grid{};
    Dim3 block{};
    uint32_t shared_bytes = 0;
    std::string parameters;
    std::vector<uint64_t> parameter_offsets;
    std::vector<uint64_t> pointers;
    bool is_cooperative = false;
    WARPGLASS_MEMBERS(module, function, grid, block, shared_bytes, parameters, parameter_offsets, pointers,
                      is_cooperative)
  };

  std::vector<Module> modules;
  std::vector<Buffer> buffers;
  std::vector<KernelLaunch> launches;
  uint32_t repeats = 0;
  uint64_t log_words = 0;  ///< 0 for no trace.
  WARPGLASS_MEMBERS(modules, buffers, launches, repeats, log_words)
};

/// A part of a buffer's contents, or of a log.
struct Chunk {
  std::string bytes;
  WARPGLASS_MEMBERS(bytes)
};

/// All launches run once in each round, from fresh memory, so that a round cannot disturb another.
enum class Round : uint8_t { counters, trace, lines };

/// Sent before each piece of work. It also shows that the server is alive.
struct Step {
  Round round = Round::counters;
  uint32_t launch = 0;
  double share = 0;  ///< The completed fraction of this launch's work in this round.
  WARPGLASS_MEMBERS(round, launch, share)
};

struct Measured {
  uint32_t registers = 0;
  uint32_t static_shared_bytes = 0;
  uint32_t blocks_per_sm = 0;
  int64_t carve_out = -1;  ///< -1 if CUPTI did not report it.
  std::string output;
  uint32_t passes = 0;
  std::vector<report::Counters> repeats;
  WARPGLASS_MEMBERS(registers, static_shared_bytes, blocks_per_sm, carve_out, output, passes, repeats)
};

/// A kept buffer, whose contents follow in chunks.
struct Kept {
  uint32_t buffer = 0;
  WARPGLASS_MEMBERS(buffer)
};

/// A launch's log, whose words follow in chunks.
struct Logged {
  uint64_t words = 0;
  std::vector<uint64_t> table;      ///< The traced module's control table: see log.h.
  std::vector<uint64_t> addresses;  ///< Of each buffer on the GPU.
  WARPGLASS_MEMBERS(words, table, addresses)
};

struct LineCounts {
  std::map<uint32_t, report::Counters> by_line;  ///< By line of the launch's module; 0 for an unknown line.
  WARPGLASS_MEMBERS(by_line)
};

/// Ends the exchange. It is also what the server throws.
struct Failure {
  enum class Kind : uint8_t { machine, input, fault, time_limit };

  Kind kind = Kind::machine;
  std::string message;
  WARPGLASS_MEMBERS(kind, message)
};

inline Failure out_of_turn() {
  return {Failure::Kind::machine,
          "a message between Warpglass and its measuring process arrived out of order"};
}

struct Done {
  WARPGLASS_MEMBERS()
};

#undef WARPGLASS_MEMBERS

using Message =
    std::variant<Request, GpuFacts, Order, Chunk, Step, Measured, Kept, Logged, LineCounts, Failure, Done>;

inline constexpr size_t kLengthBytes = 4;

/// The message's length, and then the message.
std::string encode(Message message);

/// The length at the start of the bytes. These two throw a Failure for an invalid message.
size_t length_of(std::string_view bytes);
Message decode(std::string_view body);

}  // namespace warpglass::measure
