// Any bytes must give an InputError, or at least one module of PTX text.

#include "core/compile/fatbin.h"
#include "fuzz.h"

namespace warpglass::compile {
namespace {

void exercise(std::string_view bytes) {
  std::vector<std::string> notes;
  const std::vector<ModuleCode> modules = ptx_in_fatbins(bytes, 90, notes);
  fuzz::require(!modules.empty());
  for (const ModuleCode& code : modules) fuzz::require(code.text.find('\0') == std::string::npos);
}

}  // namespace
}  // namespace warpglass::compile

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  return warpglass::fuzz::run(warpglass::compile::exercise, data, size);
}
