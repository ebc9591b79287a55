#pragma once

#include "app/ui/launch_form/launch_form.h"
#include "tests/app/ui/keyboard_fixture.h"

namespace warpglass::ui {

// As the window writes it, so that saving keeps no copy.
inline constexpr auto kKeptLaunch =
    "source = \"k.ptx\"\ndevice = \"a100\"\n\n[[launch]]\nkernel = \"gather\"\ngrid = [4]\nblock = "
    "[32]\nargs = "
    "[\"f32:4096\"]\n";

class LaunchFileWindow : public Keyboard {
 protected:
  const LaunchForm& form() const { return window->bench().form; }

  fs::path kept = folder.write("keep.toml", kKeptLaunch);
};

}  // namespace warpglass::ui
