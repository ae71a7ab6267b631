// The subcommands. Those that need a device declare options for it, which main.cpp makes into their Backend.
#pragma once

#include "commands/backend.h"
#include "commands/inputs.h"
#include "commands/loading.h"
#include "commands/options.h"

namespace vkc::cli {

Command compile_command();
Command run_command(BackendOptions& backend_options);
Command test_command(BackendOptions& backend_options);
Command self_test_command(BackendOptions& backend_options);
Command bench_command(BackendOptions& backend_options);
Command inspect_command(BackendOptions& backend_options);
Command check_command(BackendOptions& backend_options);
Command compare_command(BackendOptions& backend_options);
Command tune_command(BackendOptions& backend_options);
Command devices_command();
Command live_command(char** command_line);

}  // namespace vkc::cli
