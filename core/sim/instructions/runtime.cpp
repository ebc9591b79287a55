#include "core/sim/instructions/runtime.h"

#include <fmt/core.h>

#include <mutex>

#include "core/sim/instructions/device_printf.h"
#include "core/sim/instructions/flow.h"
#include "core/sim/instructions/load_store.h"

// These run in the global order, since the output and the heap belong to the whole grid.
namespace warpglass::sim {
namespace {

/// Reads through a lane's generic addresses, with no traffic.
class LaneReader final : public DeviceReader {
 public:
  LaneReader(Context& context, const Op& op, uint32_t lane) : context_(context), op_(op), lane_(lane) {}

  uint64_t read(uint64_t address, uint32_t bytes) override {
    const Piece piece = locate_one(context_, op_, lane_, address, bytes);
    // A census can meet failed assertions on several threads at once.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    if (piece.region != nullptr && !piece.region->has_contents()) piece.region->materialise();
    return read_bytes(bytes_to_read(context_, piece, lane_, piece.offset(lane_)), bytes);
  }

 private:
  Context& context_;
  const Op& op_;
  uint32_t lane_;
};

const Op* run_printf(Context& context, const Op& op) {
  if (!context.in_global_order) return context.defer(op);
  if (!op.moves_data) return op.next();
  std::string& output = context.grid.output;
  const size_t maximum = context.grid.launch.max_output_bytes;
  for_each_bit(context.active, [&](uint32_t lane) {
    if (output.size() >= maximum) return;
    LaneReader reader(context, op, lane);
    output += format_printf(reader, context.lane(op.sources[0], lane), context.lane(op.sources[1], lane));
    if (output.size() >= maximum) output += fmt::format("\n[output cut at {} KiB]\n", maximum >> 10);
  });
  if (!op.results.empty()) context.set(op.results[0], {});
  return op.next();
}

const Op* run_failed_assertion(Context& context, const Op& op) {
  if (!context.in_global_order) return context.defer(op);
  const uint32_t lane = context.first_lane();
  LaneReader reader(context, op, lane);
  throw KernelFault{
      Fault::Kind::assertion, &op, lane,
      fmt::format("fails the assertion `{}`", reader.read_string(context.lane(op.sources[0], lane)))};
}

const Op* run_malloc(Context& context, const Op& op) {
  if (!context.in_global_order) return context.defer(op);
  Memory& memory = context.grid.memory;
  Lanes addresses{};
  for_each_bit(context.active, [&](uint32_t lane) {
    const auto offset = memory.heap().allocate(context.lane(op.sources[0], lane));
    if (offset) addresses[lane] = memory.heap_address() + *offset;
  });
  context.set_lanes(op.results[0], addresses, op);
  return op.next();
}

const Op* run_free(Context& context, const Op& op) {
  if (!context.in_global_order) return context.defer(op);
  Memory& memory = context.grid.memory;
  for_each_bit(context.active, [&](uint32_t lane) {
    const uint64_t address = context.lane(op.sources[0], lane);
    if (address == 0 || memory.heap().release(address - memory.heap_address())) return;
    throw KernelFault{
        Fault::Kind::invalid_operand, &op, lane,
        fmt::format("frees address {:#x}, which malloc did not return or is already freed", address)};
  });
  return op.next();
}

const Op* run_unresolved(Context& context, const Op& op) {
  context.refuse(op, context.grid.program.texts[op.as<Refusal>().text]);
}

std::string why_unresolved(const std::string& name) {
  if (name.find("GetParameterBuffer") != std::string::npos || name.find("LaunchDevice") != std::string::npos)
    return "it launches a kernel from the device (dynamic parallelism), which is not supported";
  return fmt::format("it calls '{}', which this module does not define", ptx::short_name(name));
}

}  // namespace

void emit_runtime_call(Emitter& out, const std::string& name, const std::vector<Operand>& results,
                       std::vector<Operand> arguments) {
  if (name == "vprintf" && arguments.size() == 2) {
    out.emit(Op::Kind::effect, run_printf, results, arguments).deciding_sources = 0;
    out.ir.program.prints = true;
  } else if (name == "__assertfail" && !arguments.empty()) {
    out.emit(Op::Kind::effect, run_failed_assertion, {}, {arguments[0]});
    const uint32_t text = out.add_text("fails an assertion");
    out.emit(Op::Kind::leave, run_trap, {}, {}).payload = Trap{Fault::Kind::assertion, text};
    out.start_block();
  } else if (name == "malloc" && arguments.size() == 1 && results.size() == 1) {
    arguments.push_back(out.constant(0, origin::of_buffer(heap_buffer(out.workload))));
    out.emit(Op::Kind::effect, run_malloc, results, arguments);
    out.ir.program.uses_heap = true;
  } else if (name == "free" && arguments.size() == 1) {
    out.emit(Op::Kind::effect, run_free, {}, arguments);
    out.ir.program.uses_heap = true;
  } else {
    const uint32_t text = out.add_text(why_unresolved(name));
    out.emit(Op::Kind::effect, run_unresolved, results, {}).payload = Refusal{text};
  }
}

}  // namespace warpglass::sim
