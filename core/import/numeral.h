#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/import/import.h"

namespace warpglass::ncu {

/// A number in any locale's format, parsed with both a decimal point and a decimal comma.
class Numeral {
 public:
  /// The value is scaled by ten to the `exponent`.
  Numeral(std::string_view text, int exponent);

  /// Nothing if the text is not a number with that decimal mark.
  std::optional<double> value(Decimal decimal) const {
    return decimal == Decimal::point ? with_point_ : with_comma_;
  }

  bool is_number() const { return with_point_ || with_comma_; }
  bool is_ambiguous() const { return with_point_ && with_comma_ && with_point_ != with_comma_; }
  bool is_scientific() const { return is_scientific_; }

  /// The only mark with which this is a number, if there is just one.
  std::optional<Decimal> proven_mark() const;

  /// For an ambiguous numeral, the mark with which its separator groups thousands.
  Decimal mark_if_whole() const { return with_point_ > with_comma_ ? Decimal::point : Decimal::comma; }

 private:
  std::optional<double> with_point_;
  std::optional<double> with_comma_;
  bool is_scientific_ = false;
};

}  // namespace warpglass::ncu
