#include "blob/self_test_tables.h"

#include "blob/stored_values.h"
#include "self_test/sample.h"
#include "self_test/summary.h"

namespace vkc {
namespace {

// Parts are written in statements of their own: as arguments, their order would vary between compilers.
auto write_sample(flatbuffers::FlatBufferBuilder& out, const SampleInput& sample) {
  const std::span<const std::byte> bytes = sample.stored.bytes();
  const auto name = out.CreateString(sample.name);
  const auto shape = out.CreateVector(sample.shape);
  const auto dtype = out.CreateString(name_of(sample.stored.dtype()));
  const auto stored_shape = out.CreateVector(sample.stored.shape());
  const auto stored = out.CreateVector(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  return schema::CreateSampleInput(out, name, shape, dtype, stored_shape, stored, sample.low, sample.step);
}

auto write_allowance(flatbuffers::FlatBufferBuilder& out, const Allowance& allowance) {
  return schema::CreateAllowance(out, allowance.distance, static_cast<uint32_t>(allowance.reach),
                                 static_cast<uint32_t>(allowance.lost_rows));
}

auto write_expected(flatbuffers::FlatBufferBuilder& out, const ExpectedOutput& expected) {
  const auto shape = out.CreateVector(expected.summary.shape);
  const auto sketches = out.CreateVector(expected.summary.sketches);
  const auto fp32 = write_allowance(out, expected.fp32);
  const auto fp16 = write_allowance(out, expected.fp16);
  const std::optional<size_t> axis = expected.reading.list_axis;
  return schema::CreateExpectedOutput(out, shape, axis ? static_cast<int32_t>(*axis) : -1,
                                      expected.reading.as_labels, expected.summary.non_finite, sketches, fp32,
                                      fp16);
}

Result<SampleInput> read_sample(const schema::SampleInput& stored, const Signature& model) {
  SampleInput sample = {stored.name()->str(), {}, copied(*stored.shape()), stored.low(), stored.step()};
  VKC_ASSIGN(const size_t index, find_named(model.inputs, sample.name, "input"));
  VKC_ASSIGN(const DType dtype, read_dtype(*stored.stored_dtype()));
  const auto bytes = std::as_bytes(std::span(stored.bytes()->data(), stored.bytes()->size()));
  VKC_ASSIGN(sample.stored, Tensor::from_bytes(dtype, copied(*stored.stored_shape()), bytes));
  VKC_TRY(check_sample(sample, model.inputs[index].type.dtype));
  VKC_TRY(check_shape(model.inputs[index], sample.shape));
  return sample;
}

Result<ExpectedOutput> read_expected(const schema::ExpectedOutput& stored, const TensorInfo& output) {
  const auto allowance = [](const schema::Allowance& kept) {
    return Allowance{kept.distance(), kept.reach(), kept.lost_rows()};
  };
  ExpectedOutput expected = {{.as_labels = stored.as_labels()},
                             {copied(*stored.shape()), stored.non_finite(), copied(*stored.sketches())},
                             allowance(*stored.fp32()),
                             allowance(*stored.fp16())};
  if (stored.list_axis() >= 0) expected.reading.list_axis = stored.list_axis();
  VKC_TRY(check_summary(expected.reading, expected.summary));
  if (expected.summary.shape.size() == output.type.dims.size()) return expected;
  return invalid("expected shape {}, found {}", to_string(output.type.dims),
                 to_string(expected.summary.shape));
}

}  // namespace

flatbuffers::Offset<schema::SelfTest> write_self_test(flatbuffers::FlatBufferBuilder& out,
                                                      const SelfTest& test) {
  std::vector<flatbuffers::Offset<schema::SampleInput>> inputs;
  std::vector<flatbuffers::Offset<schema::ExpectedOutput>> outputs;
  for (const SampleInput& sample : test.inputs) inputs.push_back(write_sample(out, sample));
  for (const ExpectedOutput& expected : test.outputs) outputs.push_back(write_expected(out, expected));
  return schema::CreateSelfTestDirect(out, &inputs, &outputs);
}

Result<SelfTest> read_self_test(const schema::SelfTest& stored, const Signature& model) {
  if (stored.inputs()->size() > model.inputs.size() || stored.outputs()->size() != model.outputs.size())
    return invalid("it is for {} inputs and {} outputs", stored.inputs()->size(), stored.outputs()->size());
  SelfTest test;
  for (const schema::SampleInput* sample : *stored.inputs()) {
    VKC_ASSIGN(test.inputs.emplace_back(), read_sample(*sample, model));
    VKC_TRY(check_sample_bytes(test.inputs));
  }
  for (const schema::ExpectedOutput* expected : *stored.outputs()) {
    const TensorInfo& output = model.outputs[test.outputs.size()];
    VKC_ASSIGN(test.outputs.emplace_back(),
               read_expected(*expected, output).with_context("output " + in_quotes(output.name)));
  }
  return test;
}

}  // namespace vkc
