#include "registry.h"

#include "arg_reduce/arg_reduce.h"
#include "broadcast/broadcast.h"
#include "compact/compact.h"
#include "concat/concat.h"
#include "control/control.h"
#include "control/require.h"
#include "conv/conv.h"
#include "conv_transpose/conv_transpose.h"
#include "core/errors.h"
#include "core/text.h"
#include "cumulate/cumulate.h"
#include "detect/detect.h"
#include "dim_value/dim_value.h"
#include "gather/gather.h"
#include "gather_elements/gather_elements.h"
#include "grid_sample/grid_sample.h"
#include "iota/iota.h"
#include "map/map.h"
#include "matmul/matmul.h"
#include "pad/pad.h"
#include "paint_image/paint_image.h"
#include "pool/pool.h"
#include "random/random.h"
#include "recurrent/recurrent.h"
#include "reduce/reduce.h"
#include "reshape/reshape.h"
#include "resize/resize.h"
#include "roi_align/roi_align.h"
#include "sample_image/sample_image.h"
#include "scatter/scatter.h"
#include "shader/shader.h"
#include "slice/slice.h"
#include "softmax/softmax.h"
#include "suppress/suppress.h"
#include "to_source/to_source.h"
#include "top_k/top_k.h"
#include "transpose/transpose.h"

namespace vkc {
namespace {

struct Entry {
  std::string_view name;
  Primitive (*load)(Fields&);
};

template <class Op>
Primitive load(Fields& fields) {
  Op op;
  op.fields(fields);
  return op;
}

template <class Op>
constexpr Entry entry = {Op::name, load<Op>};

// clang-format off
constexpr std::array entries = {
    entry<op::ArgReduce>,
    entry<op::Broadcast>,
    entry<op::Compact>,
    entry<op::Concat>,
    entry<op::Conv>,
    entry<op::ConvTranspose>,
    entry<op::Cumulate>,
    entry<op::Detect>,
    entry<op::DimValue>,
    entry<op::Gather>,
    entry<op::GatherElements>,
    entry<op::GridSample>,
    entry<op::If>,
    entry<op::Iota>,
    entry<op::Loop>,
    entry<op::Map>,
    entry<op::MatMul>,
    entry<op::Pad>,
    entry<op::PaintImage>,
    entry<op::PlaceImage>,
    entry<op::Pool>,
    entry<op::Random>,
    entry<op::Recurrent>,
    entry<op::Reduce>,
    entry<op::Require>,
    entry<op::Reshape>,
    entry<op::Resize>,
    entry<op::RoiAlign>,
    entry<op::SampleImage>,
    entry<op::Scatter>,
    entry<op::Shader>,
    entry<op::Size>,
    entry<op::Slice>,
    entry<op::Softmax>,
    entry<op::Suppress>,
    entry<op::ToSource>,
    entry<op::TopK>,
    entry<op::Transpose>,
};
// clang-format on

}  // namespace

Words primitive_names() {
  Words names;
  for (const Entry& candidate : entries) names.emplace_back(candidate.name);
  return names;
}

Result<Primitive> Primitive::from_attributes(std::string_view name, Attributes attributes) {
  for (const Entry& candidate : entries) {
    if (candidate.name != name) continue;
    Fields fields(std::move(attributes));
    Primitive primitive = candidate.load(fields);
    VKC_TRY(fields.finish().with_context(name));
    return primitive;
  }
  return unsupported("primitive {} is unknown to this version of vkc", in_quotes(name));
}

}  // namespace vkc
