#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "core/base/errors.h"
#include "core/launch/bind.h"
#include "core/launch/npy.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::launch {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::Le;
using ::testing::ThrowsMessage;

auto refused(const std::string& cause) { return ThrowsMessage<InputError>(HasSubstr(cause)); }

constexpr const char* kModule = R"(
.version 8.0
.target sm_80
.address_size 64
.const .align 4 .b8 weights[16] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 7};
.global .align 4 .f32 gain;
.global .align 8 .u64 cursor = generic(gain)+4;
.entry _Z5saxpyifPKfPf(.param .u32 n, .param .f32 a, .param .u64 x, .param .u64 y) { ret; }
.entry by_value(.param .u8 flag, .param .align 8 .b8 image[24]) .maxntid 128 { ret; }
.entry triton(.param .u64 .ptr .global .align 1 data, .param .u64 .ptr .global .align 1 scratch) .reqntid 64 {
  .reg .b64 %rd;
  ld.param.u64 %rd, [data];
  ret;
}
.entry _ZN8__main__4fillE5ArrayIfLi2E1C7mutable7alignedEi(
  .param .u64 p0, .param .u64 p1, .param .u64 p2, .param .u64 p3, .param .u64 p4, .param .u64 p5,
  .param .u64 p6, .param .u64 p7, .param .u64 p8, .param .u32 p9) { ret; }
)";

template <typename T>
std::vector<T> as(std::span<const std::byte> bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

const Buffer& named(const Workload& workload, const std::string& name) {
  return workload.buffers.at(std::ranges::find(workload.buffers, name, &Buffer::name) -
                             workload.buffers.begin());
}

uint64_t address_of(const Workload& workload, const std::string& name) {
  return buffer_address(&named(workload, name) - workload.buffers.data());
}

template <typename T>
std::vector<T> contents(const Workload& workload, const std::string& name) {
  const Buffer& buffer = named(workload, name);
  std::vector<std::byte> bytes(*buffer.bytes);
  if (buffer.fill) buffer.fill(bytes);
  return as<T>(bytes);
}

std::string npy(const std::string& descr, const std::string& shape, const std::string& data,
                const std::string& order = "False") {
  const std::string header =
      "{'descr': " + descr + ", 'fortran_order': " + order + ", 'shape': " + shape + ", }\n";
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + data;
}

class Binding : public ::testing::Test {
 protected:
  /// `tables` starts on line 2 of the launch file.
  Workload bind(const std::string& tables, const std::string& launch) const {
    folder.write("k.ptx", kModule);
    const LaunchFile file =
        read_launch_file(folder.write("k.toml", "source = 'k.ptx'\n" + tables + "\n[[launch]]\n" + launch));
    return bind_workload(file, compile::open_source(file.source, {}, 80, {}));
  }
  Workload saxpy(const std::string& arguments, const std::string& tables = "") const {
    return bind(tables, "kernel = 'saxpy'\ngrid = 1\nblock = 32\nargs = [" + arguments + "]");
  }
  Workload with(const std::string& tables) const { return saxpy("1, 1, 'null', 'null'", tables); }

  testing::ScratchFolder folder;
};

TEST_F(Binding, LaysOutNumbersAndPointers) {
  const Workload workload = saxpy("-1, 2, 'data+8', 'f32:48'", "[buffers]\ndata = 'f32:4'");
  const uint64_t numbers = uint64_t{std::bit_cast<uint32_t>(2.0F)} << 32 | 0xFFFF'FFFF;
  EXPECT_THAT(as<uint64_t>(workload.launches[0].parameters),
              ElementsAre(numbers, address_of(workload, "data") + 8, address_of(workload, "arg3")));
  EXPECT_EQ(named(workload, "arg3").bytes, 192U);
  EXPECT_TRUE(named(workload, "arg3").has_default_fill);
}

TEST_F(Binding, InlineBuffersGetDistinctNames) {
  const Workload workload = saxpy("1, 1, 'auto', 'arg2'", "[buffers]\narg2 = 'u8:1:zeros'");
  EXPECT_FALSE(named(workload, "arg2").has_default_fill);
  EXPECT_FALSE(named(workload, "arg2.2").bytes);
}

TEST_F(Binding, RefusesArgumentsThatDoNotFit) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"1, 1, 'auto'", "takes 4 arguments, not 3"},
      {"2.0, 1, 'auto', 'auto'", "k.toml:3: argument 1 of saxpy (int arg0)"},
      {"2147483648, 1, 'auto', 'auto'", "-2147483648 to 2147483647"},
      {"1, 1e39, 'auto', 'auto'", "too large for f32"},
      {"'f32:1', 1, 'auto', 'auto'", "needs a number"},
      {"1, 1, 4096, 'auto'", "'4096' is no buffer"},
      {"1, 1, 'float:4', 'auto'", "unknown type 'float'"},
      {"1, 1, 'f64:10000000000', 'f64:10000000000'", "128 GiB"},
  };
  for (const auto& one : cases) EXPECT_THAT([&] { saxpy(one.first); }, refused(one.second));
}

TEST_F(Binding, RefusesBadLaunches) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"gird = 1", "k.toml:4: unknown key 'gird'"},
      {"grid = [0]", "k.toml:4: 'grid'"},
      {"grid = 1", "name one of the kernels"},
      {"kernel = 'saxpy'\ngrid = 1", "needs a block size"},
      {"kernel = 'saxpy'\ngrid = [1, 65536]\nblock = 1", "1 to 65535"},
      {"kernel = 'saxpy'\ngrid = 1\nblock = [64, 32]", "CUDA allows 1024"},
      {"kernel = 'by_value'\ngrid = 1\nblock = 256", "allows 128 threads"},
      {"kernel = 'triton'\ngrid = 1\nblock = 32", "requires a block of 64"},
  };
  for (const auto& one : cases) EXPECT_THAT([&] { bind("", one.first); }, refused(one.second));
}

TEST_F(Binding, StructsHaveCAlignment) {
  const auto by_value = [&](const std::string& fields) {
    return bind("", "kernel = 'by_value'\ngrid = 1\nblock = 1\nargs = [true, [" + fields + "]]");
  };
  const Workload workload = by_value("'u8:5', 'auto', ['i16:-1', 'u8:2'], 'u8:3'");
  EXPECT_THAT(as<uint64_t>(workload.launches[0].parameters),
              ElementsAre(1, 5, address_of(workload, "image.1"), 0x03'0002'FFFF));
  EXPECT_THAT([&] { by_value("'auto'"); }, refused("it has 24 bytes"));
  EXPECT_THAT([&] { by_value("'auto', 100"); }, refused("i32:100"));
}

TEST_F(Binding, TritonsBlockAndUnusedPointersMayBeLeftOut) {
  const Workload workload = bind("", "kernel = 'triton'\ngrid = 1\nargs = ['auto']");
  EXPECT_EQ(workload.launches[0].block, (Dim3{64, 1, 1}));
  EXPECT_THAT(as<uint64_t>(workload.launches[0].parameters), ElementsAre(address_of(workload, "data"), 0));
  EXPECT_THAT([&] { bind("", "kernel = 'triton'\ngrid = 1"); }, refused("takes 1 argument, not 0"));
}

TEST_F(Binding, OneBufferIsANumbaArray) {
  const std::string launch = "kernel = 'fill'\ngrid = 1\nblock = 1\nargs = ['m', 7]";
  const Workload workload = bind("[buffers]\nm = { type = 'f32', shape = [3, 5] }", launch);
  EXPECT_THAT(as<uint64_t>(workload.launches[0].parameters),
              ElementsAre(0, 0, 15, 4, address_of(workload, "m"), 3, 5, 20, 4));
  EXPECT_EQ(as<int32_t>(workload.launches[0].parameters).back(), 7);
  EXPECT_THAT([&] { bind("[buffers]\nm = 'f32:15'", launch); }, refused("give each buffer its shape"));
}

TEST_F(Binding, VariablesKeepTheirInitialisersUnlessSet) {
  const Workload workload = with("[variables]\ngain = 1.5\nweights = { type = 'i32', values = [1, -2] }");
  EXPECT_THAT(contents<float>(workload, "gain"), ElementsAre(1.5F));
  EXPECT_THAT(contents<int32_t>(workload, "weights"), ElementsAre(1, -2, 0, 7));
  EXPECT_TRUE(named(workload, "weights").is_constant);
  EXPECT_THAT(contents<uint64_t>(workload, "cursor"), ElementsAre(address_of(workload, "gain") + 4));
  EXPECT_THAT([&] { with("[variables]\ngian = 1"); }, refused("weights, gain, cursor"));
  EXPECT_THAT([&] { with("[variables]\ngain = [1, 2]"); }, refused("it has 4 bytes"));
}

TEST_F(Binding, BuffersAndVariablesHoldPointers) {
  const Workload workload = with(
      "[buffers]\nrows = { values = ['late+4', 'null', 'rows'] }\nlate = 'u8:8'\n[variables]\ncursor = "
      "'late'");
  const uint64_t late = address_of(workload, "late");
  EXPECT_THAT(contents<uint64_t>(workload, "rows"), ElementsAre(late + 4, 0, address_of(workload, "rows")));
  EXPECT_THAT(contents<uint64_t>(workload, "cursor"), ElementsAre(late));
}

TEST_F(Binding, Fills) {
  const Workload workload = with(R"([buffers]
steps = { type = 'i16', count = 3, fill = 'iota', min = 1, step = -2 }
halves = 'f16:2:0.5'
bounded = 'i32:1000:random:-3:3'
twin = 'i32:1000:random:-3:3'
unit = 'f32:1000:random'
order = 'u16:1000:permutation')");
  EXPECT_THAT(contents<int16_t>(workload, "steps"), ElementsAre(1, -1, -3));
  EXPECT_THAT(contents<uint16_t>(workload, "halves"), ElementsAre(0x3800, 0x3800));
  EXPECT_THAT(contents<float>(workload, "unit"), Each(AllOf(Ge(0), Le(1))));
  const auto bounded = contents<int32_t>(workload, "bounded");
  EXPECT_EQ(std::ranges::min(bounded), -3);
  EXPECT_EQ(std::ranges::max(bounded), 3);
  EXPECT_EQ(bounded, contents<int32_t>(workload, "bounded"));
  EXPECT_NE(bounded, contents<int32_t>(workload, "twin"));
  std::vector<uint16_t> in_order(1000);
  std::iota(in_order.begin(), in_order.end(), 0);
  EXPECT_NE(contents<uint16_t>(workload, "order"), in_order);
  EXPECT_TRUE(std::ranges::is_permutation(contents<uint16_t>(workload, "order"), in_order));
}

TEST_F(Binding, RefusesBadBuffers) {
  folder.write("odd.bin", "12345");
  folder.write("i.npy", npy("'<i2'", "(1,)", "12"));
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"{ type = 'f32' }", "k.toml:3: buffer 'b': it needs a count"},
      {"{ type = 'f32', count = 4, fil = 1 }", "unknown key 'fil'"},
      {"{ type = 'f32', count = 4, max = 1 }", "a random fill takes min and max"},
      {"{ type = 'u8', shape = [4294967296, 4294967296] }", "128 GiB"},
      {"'u8:4:ones'", "unknown fill 'ones'"},
      {"'u8:4:256'", "0 to 255"},
      {"'i32:4:random:5:1'", "from 5 to 1"},
      {"'u8:257:permutation'", "does not fit u8"},
      {"{ file = 'odd.bin', type = 'f32' }", "no whole number of f32"},
      {"{ file = 'i.npy', type = 'f32' }", "holds i16, not f32"},
      {"{ file = 'i.npy', count = 2 }", "holds 1 elements, not 2"},
      {"{ file = 'i.npy', fill = 1 }", "only one of"},
      {"'absent.npy'", "absent.npy: No such file"},
  };
  for (const auto& one : cases)
    EXPECT_THAT([&] { with("[buffers]\nb = " + one.first); }, refused(one.second));
}

TEST_F(Binding, ReadsRawFilesAndWhatItDumps) {
  const std::vector<int32_t> values = {1, 2, 3, 4, 5, -6};
  write_npy(folder.path() / "M.NPY", {.element_type = "i32", .shape = {2, 3}},
            std::as_bytes(std::span(values)));
  folder.write("raw.bin", "\1\2\3\4");
  const Workload workload = with("[buffers]\nm = 'M.NPY'\nraw = { file = 'raw.bin', type = 'u16' }");
  EXPECT_EQ(contents<int32_t>(workload, "m"), values);
  EXPECT_THAT(named(workload, "m").shape, ElementsAre(2, 3));
  EXPECT_EQ(read_npy_header(folder.path() / "M.NPY").data_offset % 64, 0U);
  EXPECT_THAT(contents<uint16_t>(workload, "raw"), ElementsAre(0x0201, 0x0403));
}

TEST(Npy, RefusesWhatItWouldMisread) {
  const testing::ScratchFolder folder;
  const auto read = [&](const std::string& bytes) { return read_npy_header(folder.write("a.npy", bytes)); };
  EXPECT_EQ(read(npy("'|b1'", "()", "1")).type->name, "bool");
  EXPECT_EQ(read(npy("'<f2'", "(1, 2)", "1234", "True")).data_bytes, 4U);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {npy("'<f4'", "(2,)", "1234567"), "truncated"},
      {npy("'<f4'", "(1,)", "12345"), "too long"},
      {npy("'>f4'", "(1,)", "1234"), "big-endian"},
      {npy("'|O'", "(1,)", "12345678"), "Python objects"},
      {npy("'<c8'", "(1,)", "12345678"), "'<c8'"},
      {npy("[('x', '<f4')]", "(1,)", "1234"), "records"},
      {npy("'|u1'", "(2, 2)", "1234", "True"), "Fortran order"},
      {npy("'|u1'", "(4294967296, 4294967296)", ""), "truncated"},
  };
  for (const auto& one : cases) EXPECT_THAT([&] { read(one.first); }, refused(one.second));
  const std::string whole = npy("'<i4'", "(1,)", "1234");
  for (size_t size = 0; size < whole.size(); ++size)
    EXPECT_THROW(read(whole.substr(0, size)), InputError) << size;
}

TEST(Element, EveryHalfAndBfloatIsItsOwnNearestAndTiesGoToEven) {
  for (const auto& [name, bias] : {std::pair("f16", 15), std::pair("bf16", 127)}) {
    const Element& type = element_named(name);
    const auto value_of = [&type, offset = bias](uint32_t bits) {
      const uint32_t one = 1U << type.mantissa_bits;
      const int exponent = static_cast<int>(bits / one);
      return std::ldexp(static_cast<double>(bits % one + (exponent > 0 ? one : 0)) / one,
                        std::max(exponent, 1) - offset);
    };
    const uint64_t infinity = encode("inf", type);
    for (uint32_t bits = 0; bits < infinity; ++bits) {
      ASSERT_EQ(encode_real(-value_of(bits), type), bits | 0x8000);
      ASSERT_EQ(encode_real((value_of(bits) + value_of(bits + 1)) / 2, type), bits + bits % 2);
    }
    EXPECT_EQ(infinity, uint64_t(2 * bias + 1) << type.mantissa_bits);
  }
}

TEST(Flags, SizesAndStructsAreReadBack) {
  EXPECT_EQ(parse_dim3("16, 8", "--block"), (Dim3{16, 8, 1}));
  for (const char* bad : {"", "16x8", "1,2,3,4", "0", "-1"})
    EXPECT_THROW(parse_dim3(bad, "--block"), InputError) << bad;
  EXPECT_EQ(to_text(parse_argument(" {a,{ i32:1 , b} ,c} ")), "{a, {i32:1, b}, c}");
  for (const char* bad : {"{", "{}", "{a,}", "{a} b", "{a{b}}"})
    EXPECT_THROW(parse_argument(bad), InputError) << bad;
  EXPECT_THAT([] { parse_argument(std::string(100'000, '{')); }, refused("deep"));
}

}  // namespace
}  // namespace warpglass::launch
