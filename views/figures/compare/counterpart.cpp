#include "views/figures/compare/counterpart.h"

#include <fmt/core.h>

namespace warpglass::views {

Counterpart::Counterpart(Sides sides)
    : sides_(std::move(sides)), lines_(match_lines(sides_.subjects[sides_.own].kernel(), kernel())) {}

std::optional<Counterpart> Counterpart::of(const Subject& subject) {
  std::optional<Sides> sides = sides_of(subject);
  // One part of a fused launch has no partner of its own.
  if (!sides || &sides->subjects[sides->own].kernel() != &subject.kernel()) return std::nullopt;
  return Counterpart(std::move(*sides));
}

Counterpart Counterpart::of_second_side() const {
  if (sides_.own == 1) return *this;
  Sides turned = sides_;
  turned.own = 1;
  return Counterpart(std::move(turned));
}

std::string Counterpart::direction() const {
  return fmt::format("from {} to {}", name(), sides_.names[sides_.own]);
}

Change Counterpart::change(const report::Reading& own, const report::Reading& other, Unit unit,
                           Aim aim) const {
  return change_between(other, own, unit, has_verdicts() ? aim : Aim::neither);
}

Change Counterpart::change(std::optional<double> own, std::optional<double> other, Unit unit, Aim aim) const {
  if (!own || !other) return {};
  return change(report::Reading{*own}, report::Reading{*other}, unit, aim);
}

const report::Line* Counterpart::line_like(size_t own) const {
  return lines_[own] ? &kernel().lines[*lines_[own]] : nullptr;
}

const report::Buffer* Counterpart::buffer_like(const report::Buffer& own) const {
  const std::optional<size_t> found = find_buffer(kernel(), own.name);
  return found ? &kernel().buffers[*found] : nullptr;
}

const report::Traffic* Counterpart::part_like(const Subject& own) const {
  if (own.selection.line) return line_like(*own.selection.line);
  if (own.selection.buffer) return buffer_like(own.kernel().buffers[*own.selection.buffer]);
  return &kernel();
}

}  // namespace warpglass::views
