#pragma once

#include <map>
#include <memory>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "core/launch/launch_file.h"
#include "core/ptx/signature.h"

namespace warpglass::ui {

struct KernelOutline {
  ptx::Signature signature;
  launch::LaunchSpec suggestion;  ///< Its `kernel` name is unique within the source.
  size_t shown_parameters = 0;    ///< Excludes the hidden parameters that Triton appends.

  bool takes_same_arguments(const KernelOutline& other) const;
  bool operator==(const KernelOutline& other) const;
};

/// What the form needs to know of a source.
struct Outline {
  std::vector<KernelOutline> kernels;
  /// Indices into `kernels`, by suggested name and by each launch's name that matches exactly one kernel.
  std::map<std::string, size_t> by_name;
  std::vector<std::string> includes;  ///< The user's files that the compiler read.
  std::set<std::string> asked;        ///< The launches' kernel names, whether found or not.
  std::shared_ptr<const ptx::Module> module;

  const KernelOutline* find(const std::string& name) const;
  bool has_same_kernels(const Outline& other) const {
    return kernels == other.kernels && by_name == other.by_name;
  }
};

/// Compiles the file's source, with the templates that its launches name. Throws as open_source does.
Outline outline_of(const launch::LaunchFile& file, const std::stop_token& stop);

}  // namespace warpglass::ui
