#include <cmath>
#include <nlohmann/json.hpp>

#include "core/report/compare/comparison.h"
#include "core/report/compare/speedup.h"
#include "core/report/document/readable.h"

namespace warpglass::report {
namespace {

using Object = nlohmann::ordered_json;

Object plain_number(double value) {
  return std::abs(value) < 0x1p63 && value == std::trunc(value) ? Object(static_cast<int64_t>(value))
                                                                : Object(value);
}

Object counter_json(const ComparedCounter& compared) {
  Object json = {{"left", plain_number(compared.left.value)},
                 {"right", plain_number(compared.right.value)},
                 {"difference", plain_number(compared.difference())},
                 {"left_basis", name_of(compared.left.basis)},
                 {"right_basis", name_of(compared.right.basis)}};
  if (compared.left.error) json["left_error"] = plain_number(*compared.left.error);
  if (compared.right.error) json["right_error"] = plain_number(*compared.right.error);
  if (compared.left.is_unreliable || compared.right.is_unreliable) json["unreliable"] = true;
  return json;
}

Object kernel_json(const Report& left, const Report& right, const KernelComparison& kernel) {
  Object json = {{"name", left.kernels[kernel.launches.left].name},
                 {"left_index", kernel.launches.left},
                 {"right_index", kernel.launches.right},
                 {"counters", Object::object()},
                 {"mismatches", Object::array()},
                 {"warnings", kernel.warnings},
                 {"gaps", Object::array()}};
  if (const auto speedup = speedup_of(left, right, {kernel.launches}); speedup && !speedup->is_model_error())
    json["speedup"] = speedup->factor();
  for (const ComparedCounter& compared : kernel.counters)
    json["counters"][compared.name] = counter_json(compared);
  for (const Mismatch& mismatch : kernel.mismatches) json["mismatches"].push_back(mismatch.key);
  for (const Gap& gap : kernel.gaps)
    json["gaps"].push_back({{"cause", gap.key}, {"message", gap.message}, {"counters", gap.counters}});
  return json;
}

}  // namespace

std::string to_json(const Report& left, const Report& right, const std::vector<KernelComparison>& kernels) {
  const auto side = [&](const Report& report, size_t LaunchPair::* index) -> Object {
    return {{"origin", name_of(report.origin)},
            {"device", device_label(report.device)},
            {"unpaired", unpaired(report.kernels.size(), kernels, index)}};
  };
  Object json = {{"left", side(left, &LaunchPair::left)},
                 {"right", side(right, &LaunchPair::right)},
                 {"kernels", Object::array()}};
  for (const KernelComparison& kernel : kernels) json["kernels"].push_back(kernel_json(left, right, kernel));
  return json.dump(-1, ' ', false, Object::error_handler_t::replace) + '\n';
}

}  // namespace warpglass::report
