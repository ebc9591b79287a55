#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/report/counters.h"

namespace warpglass::report {

/// What a what-if is predicted to do to one counter.
struct Gain {
  std::string counter;
  double before = 0;
  double after = 0;
};

/// A field of a record, or a run of bytes that no access was seen to touch.
struct RecordField {
  uint32_t offset = 0;
  uint32_t bytes = 0;
  /// Each is a share of all the lanes' accesses to the record's fields.
  double loads_pct = 0;
  double stores_pct = 0;  ///< With the atomics.
};

/// The threads that have one tag.
struct TagGroup {
  std::optional<uint64_t> tag;  ///< Its bits; absent for the threads that read none.
  uint64_t threads = 0;
};

/// A change that a kernel was predicted with.
struct WhatIf {
  std::string spec;  ///< With what was inferred filled in.
  std::string description;
  std::optional<std::vector<RecordField>> fields;  ///< Of `soa`.
  std::optional<std::vector<TagGroup>> groups;     ///< Of `reorder`.
  std::optional<std::vector<Gain>> effects;        ///< Of `reorder`: what follows from the job order alone.
};

}  // namespace warpglass::report
