// A self-test to and from its tables in graph.fbs.
#pragma once

#include "graph_generated.h"
#include "self_test/record.h"
#include "session/signature.h"

namespace vkc {

flatbuffers::Offset<schema::SelfTest> write_self_test(flatbuffers::FlatBufferBuilder& out,
                                                      const SelfTest& test);

/// Refuses one that does not fit the model.
Result<SelfTest> read_self_test(const schema::SelfTest& stored, const Signature& model);

}  // namespace vkc
