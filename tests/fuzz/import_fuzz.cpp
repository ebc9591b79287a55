// Any bytes must give an InputError, or a report that has counters and can be written as JSON.

#include "core/base/files.h"
#include "core/import/import.h"
#include "core/report/json.h"
#include "fuzz.h"

namespace warpglass::ncu {
namespace {

void exercise(std::string_view bytes) {
  const std::optional<Decimal> decimals[] = {std::nullopt, Decimal::point, Decimal::comma};
  const report::Report report =
      import_text(decode_text(std::string(bytes), "fuzz.csv"), "fuzz.csv", decimals[bytes.size() % 3]);
  fuzz::require(!report.kernels.empty() && !report::to_json(report).empty());
  for (const report::Kernel& kernel : report.kernels)
    fuzz::require(!kernel.name.empty() && !kernel.counters.empty());
}

}  // namespace
}  // namespace warpglass::ncu

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  return warpglass::fuzz::run(warpglass::ncu::exercise, data, size);
}
