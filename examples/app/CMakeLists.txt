# A project of its own, which uses vkc as yours would. Copy this folder anywhere, and:
#
#   cmake -B build [-DVKC_FORM=static | -DVKC_REPOSITORY=URL] && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(mask LANGUAGES CXX)

if(VKC_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(vkc GIT_REPOSITORY ${VKC_REPOSITORY} GIT_TAG HEAD)
  FetchContent_MakeAvailable(vkc)
else()
  find_package(vkc 0.1 REQUIRED COMPONENTS onnx ${VKC_FORM})
endif()

add_executable(mask mask.cpp)
target_link_libraries(mask PRIVATE vkc::vkc vkc::onnx stb)  # Debian's libstb-dev reads and writes the images.
