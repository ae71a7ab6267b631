// What the benchmark's programs share: their arguments, giving up, and the workers' side of protocol.py.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "model/vulkan_session.h"
#include "vkc/model.h"

namespace vkc::bench {

[[noreturn]] inline void fail(const std::string& message) {
  std::fprintf(stderr, "%s\n", message.c_str());
  std::exit(1);
}

inline void must(const Status& status) {
  if (!status) fail(status.message());
}

template <class T>
T must(Result<T> result) {
  must(result.status());
  return *std::move(result);
}

inline Shape fixed_shape(const TensorType& type) {
  Shape shape;
  for (const Dim& dim : type.dims) {
    if (!dim.is_static()) fail("the model has a symbolic input shape");
    shape.push_back(dim.value());
  }
  return shape;
}

/// Pairs of "--name value". The Python commands write them, and have checked them.
class Arguments {
 public:
  Arguments(int count, char** words) {
    if (count % 2 == 0) fail("expected pairs of --name value; bench/run starts this program");
    for (int i = 1; i < count; i += 2) values_[words[i]] = words[i + 1];
  }

  /// Empty if it was not given.
  std::string operator[](const std::string& name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? "" : found->second;
  }

  SessionOptions session_options() const {
    return {.precision = (*this)["--precision"] == "fp16" ? Precision::fp16 : Precision::fp32};
  }

  std::optional<PlanChoices> forced_tuning() const {
    const std::string family = (*this)["--defaults"];
    if (family.empty()) return {};
    return PlanChoices{default_tuning(family == "adreno" ? GpuFamily::adreno : GpuFamily::mali)};
  }

 private:
  std::map<std::string, std::string> values_;
};

using Clock = std::chrono::steady_clock;

inline double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

inline void tell(std::string_view key, const auto& value) { fmt::print("{} {}\n", key, value); }

/// Ends the facts, and answers requests until standard input ends. `time_one_run` is told whose clock counts.
inline void answer_requests(const std::function<double(bool on_gpu)>& time_one_run) {
  fmt::print("\n");
  std::array<char, 64> line = {};
  while (std::fflush(stdout) == 0 && std::fgets(line.data(), line.size(), stdin) != nullptr) {
    char* rest = nullptr;
    const double duration_ms = std::strtod(line.data(), &rest);
    std::vector<double> times;
    for (const auto start = Clock::now(); times.empty() || milliseconds_since(start) < duration_ms;) {
      times.push_back(time_one_run(std::string_view(rest).starts_with(" gpu")));
    }
    std::sort(times.begin(), times.end());
    fmt::print("{}\n", (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2);
  }
}

}  // namespace vkc::bench
