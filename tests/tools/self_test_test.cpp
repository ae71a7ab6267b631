#include "vkc/self_test.h"

#include <doctest/doctest.h>

#include <cmath>

#include "altered_device.h"
#include "blob/blob.h"
#include "checking/self_test_maker.h"
#include "compiler/checks.h"
#include "core/text.h"
#include "model/model_access.h"
#include "self_test/sample.h"
#include "self_test/summary.h"
#include "vkc/functions.h"
#include "vkc/heads.h"

namespace vkc::cli {
namespace {

struct Sample {
  Example example;
  Value photo = example.input({1, 4, 40, 40});
  Value features = example.conv(example.relu(example.conv(photo, 8, 3)), 8, 3);
  Builder builder = Builder::of(photo);

  Model with_test() const {
    const std::vector<std::optional<Tensor>> inputs(example.inputs().begin(), example.inputs().end());
    const ModelWithSelfTest made = must(add_self_test(must(compile(builder)), inputs));
    CHECK(join(made.warnings) == "");
    return made.model;
  }
};

const SelfTest& test_of(const Model& model) { return *ModelAccess::self_test(model); }

/// A driver that leaves out the second half of the workgroups of one dispatch.
int dispatches_until_fault = -1;
void dispatch_with_fault(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  true_driver().vulkan().vkCmdDispatch(commands, dispatches_until_fault-- == 0 ? x / 2 : x, y, z);
}

void add_logits(Sample& sample) { sample.builder.output("found", sample.features); }
void add_mask(Sample& sample) { sample.builder.output("found", argmax(sample.features, 1)); }
void add_detections(Sample& sample) {
  const Value rows = transpose(reshape(sample.features, {8, 1600}), {1, 0});
  const Candidates candidates = {.boxes = abs(rows[{all, Slice{0, 4}}]) * 100,
                                 .scores = rows[{all, Slice{4, 8}}],
                                 .format = BoxFormat::centre_size};
  const Detections found = detect(candidates, {.score_threshold = 0.5, .max_detections = 30});
  sample.builder.output("found", found.boxes);
  sample.builder.output("labels", found.labels);
  sample.builder.output("count", found.count);
}

TEST_CASE("a self-test passes on a sound driver, and names the output that a faulty one spoils") {
  const Device device =
      altered_device("vkCmdDispatch", reinterpret_cast<PFN_vkVoidFunction>(dispatch_with_fault));
  for (const auto add_outputs : {add_logits, add_mask, add_detections}) {
    Sample sample;
    add_outputs(sample);
    const Model model = sample.with_test();
    for (const Precision precision : {Precision::fp32, Precision::fp16}) {
      dispatches_until_fault = -1;
      CHECK(self_test(model, device, {precision}).message() == "");
      dispatches_until_fault = 1;
      const Status spoilt = self_test(model, device, {precision});
      CHECK(spoilt.code() == StatusCode::device_error);
      check_refused(spoilt, "output \"found\"");
    }
  }
}

TEST_CASE("a self-test measures an error wherever it lies, and knows fp32 from fp16") {
  Sample sample;
  add_logits(sample);
  const Model model = sample.with_test();
  const ExpectedOutput& expected = test_of(model).outputs[0];
  const Tensor input = must(restore_sample(test_of(model).inputs[0], f32));
  const Tensor exact = run_on_cpu(ModelAccess::graph(model), {&input, 1})[0];
  const auto changed = [&](int64_t position, double by) {
    Tensor tensor = exact;
    tensor.mutable_values<float>()[position] += static_cast<float>(by);
    return tensor;
  };
  const double norm = typical_norm(expected.reading, expected.summary);
  for (const int64_t position : {int64_t{0}, int64_t{777}, exact.size() - 1}) {
    CHECK(judge(expected, changed(position, 1e-4 * norm), expected.fp32).is_right);
    CHECK(judge(expected, changed(position, 4e-3 * norm), expected.fp16).is_right);
    CHECK_FALSE(judge(expected, changed(position, 4e-3 * norm), expected.fp32).is_right);
    const Verdict verdict = judge(expected, changed(position, 0.05 * norm), expected.fp16);
    CHECK_FALSE(verdict.is_right);
    CHECK(verdict.detail.starts_with("has a relative error of 5.0e-02"));
    CHECK_FALSE(judge(expected, changed(position, NAN), expected.fp16).is_right);
  }
}

TEST_CASE("a sketch tells about how many classes of a mask differ") {
  std::mt19937 random;
  const Tensor mask = random_tensor({200, 200}, {i32, 0, 20}, random);
  ExpectedOutput expected = {{.as_labels = true}};
  expected.summary = summarise(expected.reading, mask);
  for (const int count : {0, 1, 300, 20'000}) {
    Tensor found = mask;
    for (int32_t& label : found.mutable_values<int32_t>().last(count)) ++label;
    CHECK(std::abs(deviation_of(expected, found, {}).distances[0] - count) <= 0.2 * count);
  }
}

TEST_CASE("the rows of a list may come, go and move only as far as is allowed") {
  const auto list = [](const Floats& values) { return tensor_of(f32, {std::ssize(values)}, values); };
  ExpectedOutput expected = {{.list_axis = 0}};
  expected.summary = summarise(expected.reading, list({5, 5, 3, 2}));
  const struct {
    Floats found;
    Allowance allowance;
    bool is_right;
  } cases[] = {
      {{5, 5, 3, 2.05}, {0.1}, true},       {{5, 5, 3, 2.2}, {0.1}, false},  {{5, 5, 2, 3}, {0.1}, false},
      {{5, 5, 2, 3}, {0.1, 1}, true},       {{2, 5, 5, 3}, {0.1, 1}, false}, {{5, 3, 2}, {0.1, 1}, false},
      {{5, 3, 2}, {0.1, 1, 1}, true},       {{5, 9, 3, 2}, {0.1, 1}, false}, {{5, 5, 3, 2, 1}, {0.1}, false},
      {{5, 5, 3, 2, 1}, {0.1, 0, 1}, true}, {{}, {0.1, 1, 1}, false},
  };
  for (const auto& test : cases) {
    CAPTURE(&test - cases);
    CHECK(judge(expected, list(test.found), test.allowance).is_right == test.is_right);
  }
}

TEST_CASE("a stored sample is stretched and sketched alike by every version") {
  const SampleInput sample = {"x", tensor_of(u8, {2}, {0, 100}), {4}, -1, 0.5};
  CHECK(to_doubles(must(restore_sample(sample, f32))) == Floats{-1, 11.5, 36.5, 49});
  Floats counting(17);
  for (size_t i = 0; i < counting.size(); ++i) counting[i] = static_cast<double>(i + 1);
  CHECK(summarise({.list_axis = 0}, tensor_of(f32, {1, 17}, counting)).sketches ==
        Floats{0, -7, 0, 0, -26, 3, 9, 12, 0, 0, 0, -18, 0, 0, -20, 10});
}

TEST_CASE("a blob whose self-test does not fit its model is refused") {
  Sample sample;
  add_mask(sample);
  const Model model = sample.with_test();
  const std::pair<void (*)(SelfTest&), const char*> cases[] = {
      {[](SelfTest& test) { test.outputs.clear(); }, "0 outputs"},
      {[](SelfTest& test) { test.outputs[0].summary.sketches.pop_back(); }, "expected 512 numbers"},
      {[](SelfTest& test) { test.outputs[0].reading.list_axis = 3; }, "no axis 3"},
      {[](SelfTest& test) { test.outputs[0].summary.shape[0] = -1; }, "negative"},
      {[](SelfTest& test) { test.inputs[0].name = "other"; }, "\"other\""},
      {[](SelfTest& test) { test.inputs[0].shape[2] = 99; }, "1x4x99x40"},
      {[](SelfTest& test) { test.inputs[0].stored = Tensor(); }, "cannot stand for"},
  };
  for (const auto& [spoil, words] : cases) {
    SelfTest test = test_of(model);
    spoil(test);
    check_refused(Model::load_from_memory(must(write_blob(ModelAccess::graph(model), &test))), words);
  }
  const Model plain = must(compile(sample.builder));
  CHECK_FALSE(has_self_test(plain));
  CHECK(self_test(plain, true_driver().device()).code() == StatusCode::invalid_argument);
}

}  // namespace
}  // namespace vkc::cli
