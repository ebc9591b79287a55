#include "core/measure/trace/instrument.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "core/base/text.h"
#include "core/measure/trace/log.h"
#include "core/ptx/syntax/lexer.h"

namespace warpglass::measure {
namespace {

constexpr auto kScratchRegisters =
    "{ .reg .pred %wg_on, %wg_first, %wg_p; .reg .b32 %wg_here, %wg_mask, %wg_rank, %wg_a, %wg_b, %wg_c, "
    "%wg_d; "
    ".reg .b64 %wg_address, %wg_result, %wg_value<2>, %wg_at, %wg_x, %wg_y; ";

const char* space_name(ptx::Space space) {
  switch (space) {
    case ptx::Space::shared: return "shared";
    case ptx::Space::local: return "local";
    case ptx::Space::constant: return "const";
    default: return "global";
  }
}

/// The code of one point, which goes before and after its instruction.
class PointWriter {
 public:
  PointWriter(const ptx::Module& module, const TracePoint& point, uint32_t number)
      : module_(module), point_(point) {
    code_ = kScratchRegisters;
    choose_lanes();
    if (point.kind == TracePoint::Kind::access) copy_address();
    if (point.has_values) {
      add("mov.b64 %wg_result, 0; mov.b64 %wg_value0, 0; mov.b64 %wg_value1, 0;");
      for (size_t index = 0; index < point.operands.size(); ++index)
        copy(*point.operands[index], fmt::format("%wg_value{}", index));
    }
    if (point.result != nullptr) {
      before_ = std::exchange(code_, " ");
      copy(*point.result, "%wg_result");
    }
    reserve();
    write(number);
    add("}} ");
    if (point.result == nullptr) before_ = std::exchange(code_, "");
  }

  const std::string& before() const { return before_; }
  const std::string& after() const { return code_; }

 private:
  template <typename... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(code_), format, std::forward<Arguments>(arguments)...);
    code_ += ' ';
  }

  const ptx::Register& register_of(const ptx::Operand& operand) const {
    return point_.function->registers[operand.index];
  }

  uint32_t lane_words() const {
    if (point_.kind != TracePoint::Kind::access) return 0;
    return point_.has_values ? log::kWordsWithValues : 1;
  }

  void copy(const ptx::Operand& operand, const std::string& to) {
    if (operand.kind != ptx::Operand::Kind::reg)
      return add("mov.b64 {}, {:#x};", to, static_cast<uint64_t>(operand.value));
    const ptx::Register& from = register_of(operand);
    const uint32_t bits = 8 * ptx::bytes_of(from.type);
    if (bits == 64) return add("mov.b64 {}, {};", to, from.name);
    add("{{ .reg .b{0} %wg_bits; mov.b{0} %wg_bits, {1}; cvt.u64.u{0} {2}, %wg_bits; }}", bits, from.name,
        to);
  }

  void require(const ptx::Operand& predicate, bool wanted) {
    const std::string& name = register_of(predicate).name;
    if (wanted != predicate.negated) return add("and.pred %wg_on, %wg_on, {};", name);
    add("not.pred %wg_p, {}; and.pred %wg_on, %wg_on, %wg_p;", name);
  }

  void choose_lanes() {
    const ptx::Instruction& instruction = *point_.instruction;
    add("mov.u32 %wg_a, %laneid; setp.lt.u32 %wg_on, %wg_a, {};", point_.lanes);
    if (instruction.guard) require(*instruction.guard, true);
    // A copy may be told to read nothing, and fill with zeros.
    const size_t size_operands = instruction.operands.size() - (instruction.has("L2::cache_hint") ? 1 : 0);
    if (instruction.opcode != "cp" || point_.access.operation != events::Operation::load ||
        size_operands != 4)
      return;
    const ptx::Operand& size = instruction.operands[3];
    if (size.kind == ptx::Operand::Kind::reg && register_of(size).type == ptx::Type::pred)
      return require(size, false);
    copy(size, "%wg_x");
    add("setp.ne.and.u64 %wg_on, %wg_x, 0, %wg_on;");
  }

  void copy_address() {
    const ptx::Operand& address = point_.instruction->operands[point_.address_operand];
    ptx::Space space = point_.access.space;
    if (const ptx::Variable* variable = variable_in(address, *point_.function, module_)) {
      add("mov.u64 %wg_address, {};", variable->name);
      space = variable->space;
    } else {
      copy(address.items.front(), "%wg_address");
    }
    add("add.s64 %wg_address, %wg_address, {};", point_.offset);
    for (const auto& [short_space, tag] :
         {std::pair{ptx::Space::shared, log::kShared}, {ptx::Space::local, log::kLocal}}) {
      if (space == short_space)
        add("and.b64 %wg_address, %wg_address, 0xffffff; or.b64 %wg_address, %wg_address, {:#x};", tag);
    }
    if (space == ptx::Space::constant || space == ptx::Space::param) add("setp.ne.u32 %wg_on, %wg_a, %wg_a;");
    if (space != ptx::Space::generic) return;
    add("mov.b64 %wg_y, %wg_address; isspacep.global %wg_first, %wg_y;");
    for (const auto& [short_space, tag] :
         {std::pair{ptx::Space::shared, log::kShared}, {ptx::Space::local, log::kLocal}}) {
      add("isspacep.{0} %wg_p, %wg_y; cvta.to.{0}.u64 %wg_x, %wg_y; and.b64 %wg_x, %wg_x, 0xffffff; "
          "or.b64 %wg_x, %wg_x, {1:#x}; selp.b64 %wg_address, %wg_x, %wg_address, %wg_p; or.pred %wg_first, "
          "%wg_first, %wg_p;",
          space_name(short_space), tag);
    }
    add("and.pred %wg_on, %wg_on, %wg_first;");
  }

  /// The lowest lane that takes part reserves the record, and tells the others where it is.
  void reserve() {
    add("activemask.b32 %wg_here; vote.sync.ballot.b32 %wg_mask, %wg_on, %wg_here; mov.u32 %wg_rank, "
        "%lanemask_lt; "
        "and.b32 %wg_rank, %wg_rank, %wg_mask; popc.b32 %wg_rank, %wg_rank; setp.eq.and.u32 %wg_first, "
        "%wg_rank, 0, %wg_on; "
        "popc.b32 %wg_a, %wg_mask; mad.lo.u32 %wg_a, %wg_a, {}, {}; cvt.u64.u32 %wg_x, %wg_a;",
        lane_words(), log::kHeaderWords);
    // This orders the access before the record that holds its result.
    if (point_.result != nullptr)
      add("ld.global.u64 %wg_y, [{}+{}]; and.b64 %wg_y, %wg_y, %wg_result; add.u64 %wg_x, %wg_x, %wg_y;",
          log::kTableName, 8 * log::zero);
    add("mov.b64 %wg_at, 0; @%wg_first atom.global.add.u64 %wg_at, [{0}+{1}], %wg_x; "
        "brev.b32 %wg_c, %wg_mask; clz.b32 %wg_c, %wg_c; mov.b64 {{%wg_a, %wg_b}}, %wg_at; "
        "shfl.sync.idx.b32 %wg_a, %wg_a, %wg_c, 31, %wg_here; shfl.sync.idx.b32 %wg_b, %wg_b, %wg_c, 31, "
        "%wg_here; "
        "mov.b64 %wg_at, {{%wg_a, %wg_b}}; ld.global.u64 %wg_x, [{0}+{2}]; setp.lt.and.u64 %wg_on, %wg_at, "
        "%wg_x, %wg_on; "
        "and.pred %wg_first, %wg_first, %wg_on; ld.global.u64 %wg_x, [{0}+{3}]; mad.lo.u64 %wg_at, %wg_at, "
        "8, %wg_x;",
        log::kTableName, 8 * log::cursor, 8 * log::capacity, 8 * log::address);
  }

  void write(uint32_t number) {
    add("mov.u32 %wg_a, {}; @%wg_first st.global.v2.u32 [%wg_at], {{%wg_a, %wg_mask}}; "
        "mov.u64 %wg_x, %globaltimer; @%wg_first st.global.u64 [%wg_at+8], %wg_x;",
        number);
    add("mov.u32 %wg_a, %ctaid.z; mov.u32 %wg_b, %nctaid.y; mov.u32 %wg_c, %ctaid.y; mad.lo.u32 %wg_a, "
        "%wg_a, %wg_b, %wg_c; "
        "mov.u32 %wg_b, %nctaid.x; mov.u32 %wg_c, %ctaid.x; cvt.u64.u32 %wg_x, %wg_c; mad.wide.u32 %wg_x, "
        "%wg_a, %wg_b, %wg_x; "
        "@%wg_first st.global.u64 [%wg_at+16], %wg_x;");
    add("mov.u32 %wg_a, %tid.z; mov.u32 %wg_b, %ntid.y; mov.u32 %wg_c, %tid.y; mad.lo.u32 %wg_a, %wg_a, "
        "%wg_b, %wg_c; "
        "mov.u32 %wg_b, %ntid.x; mov.u32 %wg_c, %tid.x; mad.lo.u32 %wg_a, %wg_a, %wg_b, %wg_c; shr.u32 "
        "%wg_a, %wg_a, 5; "
        "mov.u32 %wg_d, %smid; @%wg_first st.global.v2.u32 [%wg_at+24], {{%wg_d, %wg_a}};");
    if (lane_words() == 0) return;
    add("mad.wide.u32 %wg_at, %wg_rank, {}, %wg_at;", 8 * lane_words());
    const std::array words{"%wg_address", "%wg_result", "%wg_value0", "%wg_value1"};
    for (uint32_t word = 0; word < lane_words(); ++word)
      add("@%wg_on st.global.u64 [%wg_at+{}], {};", 8 * (log::kHeaderWords + word), words[word]);
  }

  const ptx::Module& module_;
  const TracePoint& point_;
  std::string before_;
  std::string code_;
};

/// Before the first declaration, which may be the first function.
size_t end_of_heading(const ptx::Module& module, std::string_view text) {
  using ptx::syntax::Token;
  ptx::syntax::Lexer lexer(text, module.files.front());
  while (!lexer.at(Token::Kind::end) && (!lexer.at(Token::Kind::directive) || lexer.at(".version") ||
                                         lexer.at(".target") || lexer.at(".address_size")))
    lexer.take();
  return lexer.at(Token::Kind::end) ? text.size() : lexer.peek().text.data() - text.data();
}

/// The GPU lays out shared memory in its own way, so each instruction that names an array notes its address.
void note_shared_arrays(const TracePlan& plan, const ptx::Module& module, const ModuleText& part,
                        std::map<size_t, std::string>& insertions) {
  const auto extents = locate_instructions(module, part);
  for (uint32_t index = part.first_function; index < part.end_function; ++index) {
    const ptx::Function& function = module.functions[index];
    for (const ptx::Instruction& instruction : function.instructions) {
      for (const ptx::Operand& operand : instruction.operands) {
        const auto array = std::ranges::find(plan.shared_arrays, variable_in(operand, function, module));
        if (array == plan.shared_arrays.end() || !extents.contains(&instruction)) continue;
        insertions[extents.at(&instruction).begin] += fmt::format(
            "{{ .reg .b64 %wg_x; mov.u64 %wg_x, {}; add.u64 %wg_x, %wg_x, 1; st.global.u64 [{}+{}], %wg_x; "
            "}} ",
            (*array)->name, log::kTableName, 8 * (log::shared_arrays + (array - plan.shared_arrays.begin())));
      }
    }
  }
}

}  // namespace

std::string instrument(const TracePlan& plan, const ptx::Module& module, const ModuleText& part) {
  std::map<size_t, std::string> befores;
  std::map<size_t, std::string> afters;
  befores[end_of_heading(module, part.text)] =
      fmt::format(".visible .global .align 8 .u64 {}[{}]; ", log::kTableName,
                  log::shared_arrays + plan.shared_arrays.size());
  note_shared_arrays(plan, module, part, befores);
  for (uint32_t number = 0; number < plan.points.size(); ++number) {
    const TracePoint& point = plan.points[number];
    const auto function = static_cast<size_t>(point.function - module.functions.data());
    if (function < part.first_function || function >= part.end_function) continue;
    const PointWriter writer(module, point, number);
    befores[point.extent.begin] += writer.before();
    afters[point.extent.end] += writer.after();
  }
  for (auto& [offset, code] : afters) befores[offset].insert(0, code);

  std::string text;
  size_t copied = 0;
  for (const auto& [offset, code] : befores) {
    text.append(part.text.substr(copied, offset - copied)).append(code);
    copied = offset;
  }
  text.append(part.text.substr(copied));

  // activemask came with this version.
  constexpr double kOldestVersion = 6.2;
  const size_t version = text.find(module.version, text.find(".version"));
  if (parse_real(module.version).value_or(kOldestVersion) < kOldestVersion && version != std::string::npos)
    text.replace(version, module.version.size(), "6.2");
  return with_own_line_numbers(text);
}

}  // namespace warpglass::measure
