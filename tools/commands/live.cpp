#include "commands/live.h"

#include "commands/processing_flags.h"

namespace vkc::cli {

Command live_command(char** command_line) {
  const auto options = std::make_shared<LiveOptions>(LiveOptions{command_line});
  Command command = {"live", "Show a model's results over a camera, a video or photos",
                     [options](Backend&) { return run_live(*options); }};
  add_model(command, options->model);
  command
      .add("--source", "CAMERA|VIDEO|FOLDER", "A camera is its number, its device file or the word camera",
           text_into(options->source))
      .required = true;
  add_pace(command, options->backend);
  command.add("--labels", "FILE", "Class names, one a line", text_into(options->labels));
  add_settings(command, options->settings);
  command.add("--photo-seconds", "S", "How long a photo stays once it has a result (default 2)",
              number_into(options->photo_seconds, 0, 3600));
  command
      .add("--at-end", "hold|loop|quit", "What the window does when the source ends; default: hold",
           choice_into(options->at_end, {"hold", "loop", "quit"}))
      .excludes = {"--headless"};
  command.add("--size", "WxH", "Of the window or the video; default: from the first frame",
              [&size = options->size](const std::string& text) {
                size = parse_sizes(text).value_or(Shape());
                const bool fits = size.size() == 2 && std::min(size[0], size[1]) >= 16 &&
                                  std::max(size[0], size[1]) <= 4096;
                return fits ? Status()
                            : rejection("a width and a height from 16 to 4096, such as 640x480", text);
              });
  command.add_switch("--headless", "Write a video, with no window", options->headless);
  command.options.back().needs = {"--output"};
  command.add("--output", "FILE", "The video, such as out.mp4", text_into(options->output)).needs = {
      "--headless"};
  add_precision(command, options->backend);
  add_device(command, options->backend);
  add_processing(command, options->processing);
  return command;
}

}  // namespace vkc::cli
