#include <unistd.h>

#include <iostream>

#include "app/cli/command_line.h"
#include "app/cli/watcher.h"
#include "core/base/allocator.h"
#include "core/base/out_of_memory.h"

int main(int argc, char** argv) {
  using namespace warpglass::cli;
  warpglass::exit_when_out_of_memory("warpglass", bad_input);
  warpglass::keep_freed_memory();
  catch_interrupts();
  const int status = run({argv + 1, argv + argc}, {std::cout, std::cerr, isatty(STDERR_FILENO) != 0});
  raise_caught_interrupt();
  return status;
}
