#include <algorithm>
#include <span>

#include "core/sim/decode/frames.h"
#include "core/sim/decode/ir.h"
#include "core/sim/instructions/float_formats.h"

namespace warpglass::sim {
namespace {

using events::Operation;

constexpr BufferSet kInFrames = origin::kLocal | origin::kParameters;

struct Usage {
  uint32_t writes = 0;
  uint32_t first_read = kNoOp;
  uint32_t last_read = 0;
};

class Tracer {
 public:
  explicit Tracer(Ir& ir)
      : ir_(ir), ops_(ir.program.ops), facts_(ir.register_count()), usage_(ir.register_count()) {
    ir.targets.resize(ops_.size());
    ir.frame_spots.resize(ops_.size());
    for (uint32_t index = 0; index < ops_.size(); ++index) {
      const Op& op = ops_[index];
      for (Operand result : op.results) ++usage_[result.index].writes;
      for (Operand source : op.sources) note_read(source, index);
      if (op.is_guarded) note_read(op.guard, index);
    }
  }

  void run() {
    find_objects();
    for (uint32_t word = 0; word < 2 * ir_.parameter_buffers.size(); ++word) {
      frames_.store({Spot::Kind::exact, Spot::kParameters, 0, 4 * word}, {ir_.parameter_buffers[word / 2]});
    }
    settle();
    // An address that could not be followed to any pointer may point anywhere.
    has_given_up_ = true;
    for (uint32_t index = 0; index < ops_.size(); ++index) {
      const bool is_lost = ops_[index].kind == Op::Kind::access && ir_.targets[index] == 0;
      if (is_lost) ir_.targets[index] = origin::kAnywhere;
    }
    settle();
    for (Op& op : ops_) conclude(op);
    for (uint32_t index = 0; index < ops_.size(); ++index) note_selecting_branches(index);
  }

 private:
  void find_objects() {
    for (const events::SharedArray& array : ir_.program.shared_arrays)
      shared_.note_object({.frame = Spot::kShared, .object = array.offset});
    for (uint32_t index : ir_.flow_order) {
      if (ops_[index].kind == Op::Kind::compute) visit(index);
    }
    for (const Facts& facts : facts_) {
      if (facts.spot.is_exact()) frames_.note_object(facts.spot);
    }
    ir_.frame_objects = frames_;
  }

  void settle() {
    do {
      changed_ = false;
      for (uint32_t index : ir_.flow_order) visit(index);
    } while (changed_);
  }

  void note_read(Operand operand, uint32_t op) {
    if (operand.is_constant) return;
    usage_[operand.index].first_read = std::min(usage_[operand.index].first_read, op);
    usage_[operand.index].last_read = op;
  }

  /// Windows start on multiples of 2^32, so this is also the offset of an address in its window.
  uint32_t offset_of(Operand constant) const {
    return static_cast<uint32_t>(ir_.program.constants[constant.index].base);
  }

  Facts of(Operand operand) const {
    if (!operand.is_constant) return facts_[operand.index];
    const BufferSet points_to = ir_.constant_buffers[operand.index];
    if (points_to == origin::kShared && ir_.program.constants[operand.index].base >> launch::kWindowBits == 0)
      return {points_to, {Spot::Kind::in_object, Spot::kShared, offset_of(operand)}};
    if (points_to != origin::kParameters) return {points_to};
    return {points_to, {Spot::Kind::exact, Spot::kParameters, 0, offset_of(operand)}};
  }

  void add(Facts& to, const Facts& more) { changed_ |= to.add(more); }

  /// The facts of whatever decides where an op goes, or which way.
  Facts deciding(const Op& op) const {
    Facts facts = op.is_guarded ? of(op.guard) : Facts{};
    for (uint32_t i = 0; i < op.deciding_sources; ++i) facts |= of(op.sources[i]);
    return facts.without_pointer();
  }

  BufferSet target_of(const Op& op) const {
    const BufferSet points_into = of(op.sources[0]).points_into;
    switch (op.access.space) {
      case ptx::Space::shared: return origin::kShared;
      case ptx::Space::local: return origin::kLocal;
      case ptx::Space::param: return origin::kParameters;
      case ptx::Space::generic: return points_into;
      default: return points_into & ~(origin::kShared | origin::kLocal);
    }
  }

  /// Where an access finds the given byte of its width, if that is in a frame.
  Spot spot_of(const Op& op, BufferSet target, uint32_t byte) const {
    if ((target & kInFrames) == 0) return {};
    const Spot base = of(op.sources[0]).spot;
    if (base.kind == Spot::Kind::none || base.frame == Spot::kShared)
      return {has_given_up_ ? Spot::Kind::unknown : Spot::Kind::none};
    const Spot at = base.plus(static_cast<uint32_t>(op.access.offset) + byte);
    return op.access.banking == events::Banking::broadcast ? at : at.loosened();
  }

  Spot shared_array_of(const Op& op, BufferSet target) const {
    if ((target & origin::kShared) == 0) return {};
    const Spot base = of(op.sources[0]).spot;
    if (base.frame == Spot::kShared) return base;
    return {has_given_up_ ? Spot::Kind::unknown : Spot::Kind::none};
  }

  void visit_store(const Op& op, BufferSet target) {
    const auto values = std::span(op.sources).subspan(op.deciding_sources);
    for (uint32_t element = 0; element < values.size(); ++element) {
      const uint32_t size = op.access.width / values.size();
      Facts stored = deciding(op);
      stored |= of(values[element]);
      ir_.program.instruction_uses[op.access.instruction].stores_from |=
          (op.access.operation == Operation::store ? stored : of(values[element])).loaded_from();
      if (const Spot array = shared_array_of(op, target); array.kind != Spot::Kind::none)
        changed_ |= shared_.store(array, {.halves = stored.mixed().halves});
      if ((target & ~kInFrames) != 0) add(escaped_, {stored.points_into});
      for (uint32_t byte = 0; (target & origin::kLocal) != 0 && byte < std::min(size, 8U); byte += 4) {
        const Spot at = spot_of(op, target, element * size + byte);
        if (at.kind != Spot::Kind::none) changed_ |= frames_.store(at, stored.half(byte / 4));
      }
    }
  }

  /// Local memory is the compiler's, so what comes out of it is data only if what went in was.
  Facts loaded(const Op& op, BufferSet target, uint32_t element) {
    const BufferSet data = target & ~(kInFrames | origin::kGridWorkspace | ir_.library_tables);
    Facts facts = deciding(op);
    facts |= {.halves = {data, data}, .is_polled = op.access.is_ordered};
    if (const Spot array = shared_array_of(op, target); array.kind != Spot::Kind::none)
      facts |= shared_.load(array);
    const uint32_t size = op.access.width / op.results.size();
    if (data != 0 && size == 8) {
      const Spot spot{(escaped_.points_into & (kInFrames | origin::kShared)) != 0 ? Spot::Kind::unknown
                                                                                  : Spot::Kind::none};
      facts |= {origin::kBuffers | escaped_.points_into, spot};
    }
    for (uint32_t half = 0; half < 2; ++half) {
      const Spot at = spot_of(op, target, element * size + (size == 8 ? 4 * half : 0));
      if (at.kind == Spot::Kind::none) continue;
      Facts word = frames_.load(at);
      word.halves[1 - half] = 0;
      facts |= word;
    }
    return is_floating(op.type) ? facts.without_pointer() : facts;
  }

  Facts computed(const Op& op) const {
    using enum Op::Carries;
    Facts facts;
    for (size_t i = 0; i < op.sources.size(); ++i) {
      const bool carries = op.carries != none && (op.carries != addend || i == 2);
      facts |= carries ? of(op.sources[i]).mixed() : of(op.sources[i]).without_pointer();
    }
    facts.is_polled |= op.has_own_state;
    switch (op.carries) {
      case copy: return of(op.sources[0]);
      case lower_half: return of(op.sources[0]).half(0);
      case upper_half: return of(op.sources[0]).half(1).mixed();
      case both_halves: facts.halves = {of(op.sources[0]).halves[0], of(op.sources[1]).halves[0]}; break;
      case frame_address:
        facts.spot = {Spot::Kind::frame_base, op.mode, offset_of(op.sources[0]), offset_of(op.sources[0])};
        break;
      case sum:
        if (const Operand step = op.sources[1]; step.is_constant && of(step).spot.kind == Spot::Kind::none) {
          const Spot from = of(op.sources[0]).spot;
          const bool changes_window = of(step).points_into == origin::kLocal;
          facts.spot = changes_window ? from : from.plus(offset_of(step));
        }
        break;
      default: break;
    }
    return facts;
  }

  /// A register that is written on one side of a branch and read beyond it also depends on the branch.
  void for_each_deciding_branch(const Op& op, Operand result, auto visit_branch) const {
    const Usage& usage = usage_[result.index];
    if (usage.writes < 2) return;
    for (uint32_t controller : ir_.program.blocks[op.block].controllers) {
      const Ir::Block& block = ir_.blocks[controller];
      const bool is_read_after =
          block.post_dominator != kNoOp && usage.last_read >= ir_.blocks[block.post_dominator].first_op;
      if (is_read_after || usage.first_read < block.end_op) visit_branch(block.end_op - 1);
    }
  }

  void note_selecting_branches(uint32_t index) {
    for (Operand result : ops_[index].results) {
      for_each_deciding_branch(ops_[index], result, [&](uint32_t branch) {
        const Loop& loop = ops_[branch].loop;
        if (deciding(ops_[branch]).loaded_from() != 0 && !loop.goes_on_if_taken && !loop.goes_on_if_not_taken)
          ir_.selecting_branches.emplace(index, branch);
      });
    }
  }

  void visit(uint32_t index) {
    const Op& op = ops_[index];
    const bool moves_memory = op.kind == Op::Kind::access && !op.has_own_state;
    BufferSet& target = ir_.targets[index];
    if (moves_memory) target |= target_of(op);
    if (moves_memory && op.access.operation != Operation::load) visit_store(op, target);
    for (uint32_t element = 0; element < op.results.size(); ++element) {
      const Operand result = op.results[element];
      Facts facts = moves_memory ? loaded(op, target, element) : computed(op);
      if (op.is_guarded) facts |= of(op.guard);
      for_each_deciding_branch(op, result, [&](uint32_t branch) { facts |= deciding(ops_[branch]); });
      add(facts_[result.index], result.is_predicate() ? facts.without_pointer()
                                : result.bits <= 32   ? facts.half(0)
                                                      : facts);
    }
  }

  /// Whether lanes that go to `from` can come back to the branch before they pass its post-dominator.
  bool leads_back(uint32_t from, uint32_t branch) const {
    std::vector<bool> seen(ir_.blocks.size());
    for (std::vector<uint32_t> open{from}; !open.empty();) {
      const uint32_t block = open.back();
      open.pop_back();
      if (block == branch) return true;
      if (seen[block] || block == ir_.blocks[branch].post_dominator) continue;
      seen[block] = true;
      open.insert(open.end(), ir_.blocks[block].successors.begin(), ir_.blocks[block].successors.end());
    }
    return false;
  }

  void note_shared_array(const Op& op) {
    const Spot base = of(op.sources[0]).spot;
    if (base.frame != Spot::kShared) return;
    for (const events::SharedArray& array : ir_.program.shared_arrays) {
      if (array.offset <= base.object)
        ir_.program.instruction_uses[op.access.instruction].shared_array = array.offset;
    }
  }

  void conclude(Op& op) {
    Program& program = ir_.program;
    if (!op.is_timed()) {
      op.may_compact &= op.results.size() == 1 && of(op.results[0]).loaded_from() == 0;
      return;
    }
    if (op.kind == Op::Kind::access) {
      note_shared_array(op);
      const BufferSet target = ir_.targets[&op - ops_.data()];
      if (ir_.has_own_addresses(target)) program.addressing |= of(op.sources[0]).loaded_from();
      ir_.frame_spots[&op - ops_.data()] = spot_of(op, target & origin::kLocal, 0);
      if (op.access.operation > Operation::store) program.updated |= target;
    }
    const Facts facts = deciding(op);
    program.deciding |= facts.loaded_from();
    program.locations[op.location].data_dependent |= facts.loaded_from() != 0;
    if (op.ends_block() && op.is_guarded && (facts.loaded_from() != 0 || facts.is_polled)) {
      const auto& successors = ir_.blocks[op.block].successors;
      op.loop.goes_on_if_taken = op.kind == Op::Kind::branch && leads_back(successors.front(), op.block);
      op.loop.goes_on_if_not_taken = leads_back(successors.back(), op.block);
      op.loop.polls = facts.is_polled;
    }
    // ptxas makes a reduction of an atomic whose result nothing reads.
    const auto is_read = [&](Operand result) { return usage_[result.index].first_read != kNoOp; };
    if (op.access.operation == Operation::atomic && op.access.may_become_reduction &&
        std::ranges::none_of(op.results, is_read)) {
      op.results.clear();
      program.memory_instructions[op.access.instruction].operation = op.access.operation =
          Operation::reduction;
    }
  }

  Ir& ir_;
  std::vector<Op>& ops_;
  std::vector<Facts> facts_;
  std::vector<Usage> usage_;
  Frames frames_;
  Frames shared_;  ///< One frame, whose objects are the arrays.
  Facts escaped_;  ///< The pointers that were stored outside the frames.
  bool has_given_up_ = false;
  bool changed_ = false;
};

}  // namespace

void trace_values(Ir& ir) { Tracer(ir).run(); }

}  // namespace warpglass::sim
