// Holds the instance count of an indirect draw, which came from data, between 0 and `most`. One invocation.
#version 450

layout(local_size_x_id = 0) in;
layout(constant_id = 0) const int GROUP_SIZE = 1;

layout(push_constant) uniform Push { int most; } p;

layout(binding = 0) buffer arguments_block { uint arguments[]; };

void main() { arguments[1] = uint(clamp(int(arguments[1]), 0, p.most)); }
