#include "core/program/program.h"

#include <fmt/core.h>
#include <poll.h>

#include "core/base/errors.h"
#include "core/base/work_folder.h"
#include "core/device/device_file.h"
#include "core/program/build.h"
#include "core/program/child.h"
#include "core/program/server.h"

namespace warpglass::program {
namespace {

constexpr int kPollMilliseconds = 50;

/// Answers until the program closes its end or `has_ended`. Throws Cancelled.
template <typename Test>
void answer_all(Server& server, int socket, const std::stop_token& stop, const Test& has_ended) {
  while (!stop.stop_requested()) {
    pollfd waiting{socket, POLLIN, 0};
    if (poll(&waiting, 1, kPollMilliseconds) <= 0) {
      if (has_ended()) return;
      continue;
    }
    const std::optional<protocol::Message> message = protocol::receive_message(socket);
    if (!message) return;
    const Reply reply = server.answer(static_cast<protocol::Call>(message->code), message->body);
    protocol::send_message(socket, static_cast<uint32_t>(reply.status), reply.body);
  }
  throw Cancelled();
}

}  // namespace

report::Report run(const Request& request, const Listener& listener, Progress& progress,
                   const std::stop_token& stop) {
  const device::Device device = device::load_device(request.device, request.settings);
  std::optional<protocol::Channel> channel = protocol::make_channel();
  if (!channel)
    throw MissingToolError(fmt::format("cannot make the device's memory: {}", std::strerror(errno)));
  Server server(request, device, *channel, listener, progress, stop);

  const WorkFolder folder;
  const Built built = build(request, device.compute_capability, folder.path(), stop);
  for (const std::string& note : built.notes) server.log().note(note);
  progress.stage = Progress::Stage::running;
  server.accept_ptx_up_to(built.oldest_architecture);
  ChildProcess child = start_child(built.command, request, *channel, listener.on_output);
  report::Program& ending = server.log().program();
  try {
    answer_all(server, channel->socket.get(), stop, [&] { return child.status().has_value(); });
    child.wait(stop);
  } catch (const Cancelled&) {
    ending.interrupted = true;
  }
  finish_child(child, ending);
  if (!server.has_met_program() && built.was_given && !ending.interrupted) {
    server.log().refuse(
        fmt::format("{} never called Warpglass's runtime. Build it with nvcc -cudart shared and CUDA {}, or "
                    "give its sources",
                    built.command.argv.front(), runtime_major()));
  }
  progress.stage = Progress::Stage::reporting;
  return server.finish();
}

report::Report serve(const Request& request, const Listener& listener, Progress& progress,
                     const std::stop_token& stop) {
  const std::optional<protocol::Channel> channel = protocol::inherit_channel();
  if (!channel) throw InputError("--serve is for the stand-in runtime to give; see `warpglass run --help`");
  // A launch may take hours, and must not go on once its program has been killed.
  std::stop_source launch_stop;
  const std::jthread watcher([&](const std::stop_token& finished) {
    pollfd hangup{channel->socket.get(), POLLRDHUP, 0};
    while (!finished.stop_requested() && !stop.stop_requested() && poll(&hangup, 1, kPollMilliseconds) <= 0) {
    }
    launch_stop.request_stop();
  });
  Server server(request, device::load_device(request.device, request.settings), *channel, listener, progress,
                launch_stop.get_token());
  progress.stage = Progress::Stage::running;
  try {
    answer_all(server, channel->socket.get(), stop, [] { return false; });
  } catch (const Cancelled&) {
    server.log().program().interrupted = true;
  }
  return server.finish();
}

}  // namespace warpglass::program
