// Tracks the bytes of global and shared memory that hold undefined values: default zeros, and whatever was
// computed from them.
#pragma once

#include <bitset>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <vector>

#include "core/sim/events/shape.h"
#include "core/sim/op.h"

namespace warpglass::sim {

class Region;

struct UndefinedBytes {
  std::bitset<kLineBytes> bytes;
  uint32_t source = 0;  ///< The buffer whose default zeros they are, or come from.
};

/// One SM's changes of this epoch, which other SMs see once they are committed, as they do its stores.
class DefinednessBuffer {
 public:
  UndefinedBytes read(const Region& region, uint64_t line) const;
  void write(Region& region, uint64_t line, const std::bitset<kLineBytes>& written,
             const UndefinedBytes& undefined);
  void commit();

 private:
  struct Change {
    Region* region = nullptr;
    uint64_t line = 0;
    std::bitset<kLineBytes> written;
    UndefinedBytes undefined;
  };

  std::vector<Change> changes_;
  boost::unordered_flat_map<events::LineId, uint32_t> index_;
};

/// Notes a load of undefined bytes. Throws launch::MissingContents if they decide an address.
void check_defined(Context& context, const Op& op, const Piece& piece);

/// Notes a store or an atomic.
void define(Context& context, const Op& op, const Piece& piece);

}  // namespace warpglass::sim
