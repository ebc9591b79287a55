#include "core/import/csv_row.h"

#include <csv.h>

#include <memory>

#include "core/base/text.h"

namespace warpglass::ncu {

CsvRow split_row(std::string_view line, char separator) {
  static constexpr size_t kMaxCells = 100'000;
  const auto add_cell = [](void* bytes, size_t size, void* target) {
    auto& cells = static_cast<CsvRow*>(target)->cells;
    if (cells.size() < kMaxCells) cells.emplace_back(trimmed({static_cast<const char*>(bytes), size}));
  };
  csv_parser parser{};
  csv_init(&parser, 0);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> freed(&parser, csv_free);
  csv_set_delim(&parser, separator);
  csv_set_blk_size(&parser, line.size() + 1);  // else it grows 128 bytes at a time
  csv_set_space_func(&parser, [](unsigned char c) { return int{c == ' '}; });  // a tab may be the separator

  CsvRow row;
  csv_parse(&parser, line.data(), line.size(), add_cell, nullptr, &row);
  csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
  row.ends_in_quotes = csv_fini(&parser, add_cell, nullptr, &row) != 0;
  return row;
}

}  // namespace warpglass::ncu
