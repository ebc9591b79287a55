#include "core/sim/timing/pipe.h"

#include <gtest/gtest.h>

#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

using sim::Pipe;

sim::PipeCounts pipe_counts(const std::string& body, sim::BufferSet wanted = 0) {
  sim::PipeCounts counts;
  for (const sim::Op& op : program_of(job_of({.body = body}), wanted).ops) counts += op.instructions_by_pipe;
  return counts;
}

TEST(Pipes, EachInstructionCountsOnceInItsOwnPipe) {
  for (const auto& [instruction, pipe] : std::initializer_list<std::pair<const char*, Pipe>>{
           {"fma.rn.f32 %r0, %r1, %r2, %r3;", Pipe::fp32},
           {"setp.lt.f32 %p0, %r1, %r2;", Pipe::fp32},
           {"@%p0 mul.wide.s32 %d0, %r1, %r2;", Pipe::integer},
           {"add.f64 %d0, %d1, %d2;", Pipe::fp64},
           {"ex2.approx.f32 %r0, %r1;", Pipe::special_function},
           {"mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%d0, %d1}, {%d2}, {%d3}, {%d4, %d5};",
            Pipe::tensor},
           {"ld.global.u32 %r0, [%in];", Pipe::load_store},
           {"prefetch.global.L2 [%in];", Pipe::load_store},
           {"bar.sync 0;", Pipe::control}}) {
    sim::PipeCounts expected = pipe_counts("");
    ++expected[pipe];
    EXPECT_EQ(pipe_counts(instruction), expected) << instruction;
  }
}

TEST(Pipes, CountsAreTheSameWhetherOrNotTheSliceKeepsTheArithmetic) {
  const std::string body = "ld.global.f32 %r0, [%in]; mul.f32 %r0, %r0, %r0; st.global.f32 [%own], %r0;";
  EXPECT_EQ(pipe_counts(body)[Pipe::fp32], 1U);
  EXPECT_EQ(pipe_counts(body), pipe_counts(body, sim::origin::kAnywhere));
}

}  // namespace
}  // namespace warpglass::testing
