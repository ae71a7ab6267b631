// Parses a model, changes its graph, and writes it again, so that it stays good protobuf.
#include <map>
#include <set>

#include "core/elements.h"
#include "file/model_file.h"
#include "file/tensor_reader.h"
#include "fuzz/exercise.h"
#include "fuzz/target.h"

namespace vkc::fuzz {
namespace {

namespace proto = onnx::proto;

/// ONNX's numbers for the types of attributes.
enum AttributeCode {
  one_float = 1,
  one_integer,
  one_string,
  one_tensor,
  one_graph,
  float_list,
  integer_list
};

bool parse_text(std::string_view bytes, google::protobuf::MessageLite& message) {
  return onnx::parse(std::as_bytes(std::span(bytes)), message);
}

template <class Repeated>
void remove_one(Repeated& list, Dice& dice) {
  if (!list.empty()) list.erase(list.begin() + dice.below(list.size()));
}

template <class Repeated, class Change>
void change_repeated(Repeated& repeated, Dice& dice, const Change& change) {
  std::vector<typename Repeated::value_type> list(repeated.begin(), repeated.end());
  dice.change_list(list, change);
  repeated = Repeated(list.begin(), list.end());
}

template <class Repeated>
bool has_named(const Repeated& list, const std::string& name) {
  return std::any_of(list.begin(), list.end(), [&](const auto& item) { return item.name() == name; });
}

class OnnxMutator {
 public:
  OnnxMutator(proto::Model& model, Dice& dice) : model_(model), dice_(dice) { learn_names(model.graph()); }

  void change_model() {
    if (dice_.one_in(20) && model_.opset_import_size() > 0)
      return model_.mutable_opset_import(0)->set_version(1 + dice_.below(27));
    if (model_.functions().empty() || dice_.one_in(2)) return change(*model_.mutable_graph());
    proto::Function& function = dice_.among(*model_.mutable_functions());
    names_.insert(names_.end(), function.input().begin(), function.input().end());
    proto::Graph body;
    body.mutable_node()->Swap(function.mutable_node());
    change(body);
    body.mutable_node()->Swap(function.mutable_node());
  }

  /// Adds the graph of another model, with one of its inputs fed from this one.
  void graft(const proto::Model& donor) {
    proto::Graph& graph = *model_.mutable_graph();
    const proto::Graph& source = donor.graph();
    std::map<std::string, std::string> renamed;
    if (!source.input().empty() && !graph.output().empty())
      renamed[dice_.among(source.input()).name()] =
          dice_.one_in(3) ? any_name() : dice_.among(graph.output()).name();
    for (const proto::ValueInfo& input : source.input()) {
      if (!renamed.contains(input.name()) && !has_named(graph.input(), input.name()))
        *graph.add_input() = input;
    }
    for (const proto::Tensor& tensor : source.initializer()) {
      if (!has_named(graph.initializer(), tensor.name())) *graph.add_initializer() = tensor;
    }
    for (proto::Node node : source.node()) {
      for (std::string& name : *node.mutable_input()) name = renamed.contains(name) ? renamed[name] : name;
      for (std::string& name : *node.mutable_output()) {
        if (!name.empty() && std::count(names_.begin(), names_.end(), name) > 0)
          name = renamed[name] = new_name();
      }
      *graph.add_node() = node;
    }
    if (dice_.one_in(2)) graph.clear_output();
    for (const proto::ValueInfo& output : source.output())
      graph.add_output()->set_name(renamed.contains(output.name()) ? renamed[output.name()] : output.name());
    model_.mutable_functions()->MergeFrom(donor.functions());
  }

 private:
  void learn_names(const proto::Graph& graph) {
    for (const proto::ValueInfo& input : graph.input()) names_.push_back(input.name());
    for (const proto::Tensor& tensor : graph.initializer()) names_.push_back(tensor.name());
    for (const proto::Node& node : graph.node())
      names_.insert(names_.end(), node.output().begin(), node.output().end());
  }

  std::string any_name() { return dice_.among(names_); }
  std::string new_name() { return "t" + std::to_string(dice_.below(10000)); }
  int32_t any_type() { return dice_.one_in(2) ? dice_.among(std::array{1, 6, 7, 9}) : dice_.below(18); }

  /// One that has been met in this role in any input so far.
  std::string other_word(const std::string& role, const std::string& old) {
    static std::map<std::string, std::set<std::string>> known;
    known[role].insert(old);
    return dice_.one_in(8) ? dice_.bytes(old) : dice_.among(known[role]);
  }

  void change(proto::Graph& graph) {
    const int choice = dice_.below(16);
    if (choice < 3 && !graph.input().empty())
      return change(*dice_.among(*graph.mutable_input()).mutable_type()->mutable_tensor_type());
    if (choice < 6 && !graph.initializer().empty()) return change(dice_.among(*graph.mutable_initializer()));
    if (choice == 6 && !graph.input().empty()) return freeze(dice_.among(graph.input()), graph);
    if (choice == 7 && !graph.initializer().empty()) return thaw(graph);
    if (choice == 8 || graph.node().empty()) {
      if (dice_.one_in(2)) remove_one(*graph.mutable_output(), dice_);
      return graph.add_output()->set_name(any_name());
    }
    if (choice == 9) return repeat(dice_.among(*graph.mutable_node()), graph);
    change(dice_.among(*graph.mutable_node()));
  }

  void freeze(const proto::ValueInfo& input, proto::Graph& graph) {
    proto::Tensor& tensor = *graph.add_initializer();
    tensor.set_name(input.name());
    tensor.set_data_type(input.type().tensor_type().elem_type());
    for (const proto::Dimension& dim : input.type().tensor_type().shape().dim())
      tensor.add_dims(dim.has_dim_value() ? dim.dim_value() : 2);
    refill(tensor, {1, 0, 2});
  }

  void thaw(proto::Graph& graph) {
    const auto tensor = graph.initializer().begin() + dice_.below(graph.initializer_size());
    proto::ValueInfo& input = *graph.add_input();
    input.set_name(tensor->name());
    proto::TensorType& type = *input.mutable_type()->mutable_tensor_type();
    type.set_elem_type(tensor->data_type());
    proto::Shape& shape = *type.mutable_shape();
    for (const int64_t size : tensor->dims()) shape.add_dim()->set_dim_value(size);
    graph.mutable_initializer()->erase(tensor);
  }

  /// Makes a chain of the node, which is how sizes and expressions grow.
  void repeat(proto::Node& node, proto::Graph& graph) {
    if (node.input().empty() || node.output().empty()) return;
    for (int copies = 1 + dice_.below(dice_.one_in(4) ? 40 : 2); copies > 0; --copies) {
      proto::Node& earlier = *graph.add_node() = node;
      for (std::string& name : *earlier.mutable_output()) name = new_name();
      std::replace(node.mutable_input()->begin(), node.mutable_input()->end(), earlier.input(0),
                   earlier.output(0));
    }
  }

  void change(proto::Node& node) {
    const int choice = dice_.below(12);
    if (choice == 0) return node.set_op_type(other_word("operator", node.op_type()));
    if (choice == 1) return remove_one(*node.mutable_attribute(), dice_);
    if (choice == 2)
      return change_repeated(*node.mutable_output(), dice_, [&](const auto&) { return new_name(); });
    if (choice == 3) {
      proto::Node other;
      if (parse_text(dice_.bytes(node.SerializeAsString()), other)) node = other;
    } else if (choice < 7 || node.attribute().empty()) {
      change_repeated(*node.mutable_input(), dice_, [&](const auto&) { return any_name(); });
    } else {
      change(dice_.among(*node.mutable_attribute()));
    }
  }

  void change(proto::Attribute& attribute) {
    if (dice_.one_in(20)) return attribute.set_name(other_word("attribute", attribute.name()));
    const auto word = [&](const std::string& old) { return other_word(attribute.name(), old); };
    switch (attribute.type()) {
      case one_float: return attribute.set_f(static_cast<float>(dice_.real(attribute.f())));
      case one_integer: return attribute.set_i(dice_.number(attribute.i()));
      case one_string: return attribute.set_s(word(attribute.s()));
      case one_tensor: return change(*attribute.mutable_t());
      case one_graph: return change_subgraph(*attribute.mutable_g());
      case float_list:
        return change_repeated(*attribute.mutable_floats(), dice_,
                               [&](float old) { return static_cast<float>(dice_.real(old)); });
      case integer_list:
        return change_repeated(*attribute.mutable_ints(), dice_,
                               [&](int64_t old) { return dice_.number(old); });
      default: return change_repeated(*attribute.mutable_strings(), dice_, word);
    }
  }

  void change_subgraph(std::string& bytes) {
    proto::Graph graph;
    if (!parse_text(bytes, graph)) return;
    learn_names(graph);
    change(graph);
    bytes = graph.SerializeAsString();
  }

  void change(proto::TensorType& type) {
    auto& dims = *type.mutable_shape()->mutable_dim();
    const int choice = dice_.below(8);
    if (choice == 0) return type.set_elem_type(any_type());
    if (choice == 1) return remove_one(dims, dice_);
    proto::Dimension& dim = choice == 2 || dims.empty() ? *dims.Add() : dice_.among(dims);
    if (choice < 6) return dim.set_dim_value(dice_.number(dim.dim_value()));
    dim.clear_dim_value();
    dim.set_dim_param(dice_.among(std::array{"n", "h", "w", "?", "count#1"}));
  }

  void change(proto::Tensor& tensor) {
    const int choice = dice_.below(12);
    if (choice == 0 || !tensor.has_raw_data()) {
      proto::Tensor other;
      if (parse_text(dice_.bytes(tensor.SerializeAsString()), other)) tensor = other;
      return;
    }
    const Result<Tensor> old = onnx::TensorReader("").read(tensor);
    if (!old) return refill(tensor, {1});
    if (choice > 3)
      return dice_.change_element(tensor.mutable_raw_data()->data(), old->size(), size_of(old->dtype()),
                                  is_float(old->dtype()));
    if (choice == 1) tensor.set_data_type(any_type());
    if (choice > 1)
      change_repeated(*tensor.mutable_dims(), dice_, [&](int64_t size) { return dice_.number(size); });
    refill(tensor, to_doubles(*old));
  }

  /// With as many elements as its shape and type ask for, unless they are very many.
  static void refill(proto::Tensor& tensor, const Floats& pattern) {
    const Shape shape(tensor.dims().begin(), tensor.dims().end());
    const Result<DType> dtype = onnx::element_type(tensor.data_type());
    if (!dtype || !check_dims(to_dims(shape)) || element_count(shape) > 600) return;
    Floats values(element_count(shape), 1);
    for (size_t i = 0; i < values.size() && !pattern.empty(); ++i) values[i] = pattern[i % pattern.size()];
    const Result<Tensor> filled = make_tensor(*dtype, shape, values);
    if (filled) tensor.set_raw_data(filled->bytes().data(), filled->bytes().size());
  }

  proto::Model& model_;
  Dice& dice_;
  Words names_ = {""};
};

}  // namespace

Status exercise(std::string_view bytes) { return exercise_onnx(bytes); }

std::string mutated(std::string_view bytes, std::string_view donor, Dice& dice) {
  proto::Model model;
  if (!parse_text(bytes, model)) return {};
  OnnxMutator mutator(model, dice);
  if (proto::Model other; !donor.empty() && parse_text(donor, other)) {
    mutator.graft(other);
  } else {
    mutator.change_model();
  }
  return model.SerializeAsString();
}

}  // namespace vkc::fuzz
