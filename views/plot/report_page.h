#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "views/figures/catalogue.h"
#include "views/plot/page.h"

namespace warpglass::views {

/// A whole report as one HTML page that needs no other file. It is made in three steps, of which only the
/// second needs the application's thread.
class ReportPage {
 public:
  /// The subject's launch comes first among those shown in full. The page has no host code and no
  /// absolute paths.
  ReportPage(const Subject& given, Theme theme);

  /// Lays out one more figure. Returns false once there is none left.
  bool lay_out_next();

  std::string markup() const;

 private:
  struct Part {
    std::string markup;
    std::optional<Figure> figure;  ///< Follows the markup.
    std::optional<Page> page;
  };

  void add_launch(const Subject& subject);
  void add_figures(const Subject& subject, const FigureKind& kind);
  void add_table(const std::string& title, const Table& table);
  void add_heading(const Subject& subject, const std::string& title);

  Theme theme_;
  std::shared_ptr<const report::Report> report_;
  std::shared_ptr<const report::Report> against_;
  std::string title_;
  std::string contents_;
  std::vector<Part> parts_;
  size_t laid_out_ = 0;
};

}  // namespace warpglass::views
